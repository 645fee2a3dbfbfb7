// How the checks reach Slack, and what they make of a call that fails.
import type { Read, Unreadable } from '../../actors/channel.js';
import { backoffMs, pause } from '../../clock.js';
import { failureOf, RATE_LIMITED, SlackApi, type Transport } from '../../slack/api.js';
import { Directory } from '../../slack/directory.js';
import type { Identity } from '../../slack/identity.js';
import { SLACK as SAY } from '../../wording/doctor-slack.js';
import { failed, quiet, skipped, Verdict, type Finding, type Visit } from '../check.js';

export interface Installation {
  transport: Transport;
  self: Identity;
  /** The name that `/invite` knows it by. */
  handle: string;
  /** Unset if Slack did not say. */
  scopes?: readonly string[];
  /** Set once a missing scope has been reported. */
  lacksScopes?: boolean;
}

/** A conversation that the assistant is in. */
export interface Joined {
  id: string;
  kind: 'public' | 'private' | 'group' | 'direct';
}

/** It waits out rate limits, which it shares with a running runtime, and sends nothing once its check is over. */
export function patientApi(transport: Transport, { clock, signal }: Visit): SlackApi {
  const patient: Transport = async (method, args) => {
    for (;;) {
      signal.throwIfAborted();
      try {
        return await transport(method, args);
      } catch (error) {
        const { code, retryAfterMs } = failureOf(error);
        if (code !== RATE_LIMITED) throw error;
        await pause(clock, backoffMs(0, retryAfterMs), signal);
      }
    }
  };
  return new SlackApi(patient, clock, quiet);
}

export function slackFor(visit: Visit) {
  const slack = visit.need('slack');
  const api = patientApi(slack.transport, visit);
  const trouble = (doing: string, failure: Unreadable): Finding =>
    failure.code === 'missing_scope' && slack.lacksScopes ? skipped(SAY.needsScope) : troubleOf(doing, failure);
  return {
    ...slack,
    api,
    directory: new Directory(api, slack.self, visit.clock),
    trouble,
    /** The value, or the end of the check. */
    must: async <T>(doing: string, reading: Promise<Read<T>>): Promise<T> => {
      const read = await reading;
      if (read.ok) return read.value;
      throw new Verdict(trouble(doing, read));
    },
  };
}
export type SlackLink = ReturnType<typeof slackFor>;

export function troubleOf(doing: string, { code, why }: Unreadable): Finding {
  const fix = code === 'missing_scope' ? SAY.reinstall : why === 'offline' ? SAY.reach : SAY.again;
  return failed({ what: SAY.couldNot(doing, code), fix });
}
