// How the checks reach Slack, and what they make of a call that fails.
import type { Read, Unreadable } from '../../actors/channel.js';
import type { Transport } from '../../slack/api.js';
import { Directory } from '../../slack/directory.js';
import { patientApi, type SignedIn } from '../../slack/inquiry.js';
import { SLACK as SAY } from '../../wording/doctor-slack.js';
import { failed, skipped, Verdict, type Finding, type Visit } from '../check.js';

export interface Installation extends SignedIn {
  transport: Transport;
  /** Set once a missing scope has been reported. */
  lacksScopes?: boolean;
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
