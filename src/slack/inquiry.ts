// How init, doctor and access ask Slack. Someone is waiting for the result, so a rate limit is waited out.
import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import { backoffMs, pause, type Clock } from '../clock.js';
import type { Log } from '../log.js';
import { failureOf, RATE_LIMITED, SlackApi, type Transport } from './api.js';
import type { Identity } from './identity.js';

/** For each call. Slack's limits reset each minute, and a running runtime shares them. */
export const PATIENCE_MS = 180_000;

/** What the runtime's parts would log, these commands report. */
export const quiet: Log = { info() {}, warn() {}, error() {} };

/** It sends nothing once `signal` has aborted. */
export function patientApi(
  transport: Transport,
  { clock, signal = new AbortController().signal }: { clock: Clock; signal?: AbortSignal },
): SlackApi {
  const patient: Transport = async (method, args) => {
    for (let waitedMs = 0; ;) {
      signal.throwIfAborted();
      try {
        return await transport(method, args);
      } catch (error) {
        const { code, retryAfterMs } = failureOf(error);
        const waitMs = backoffMs(0, retryAfterMs);
        waitedMs += waitMs;
        if (code !== RATE_LIMITED || waitedMs > PATIENCE_MS) throw error;
        await pause(clock, waitMs, signal);
      }
    }
  };
  return new SlackApi(patient, clock, quiet);
}

export interface SignedIn {
  self: Identity;
  workspace: string;
  /** The name that `/invite` knows it by. */
  handle: string;
  /** Unset if Slack did not say. */
  scopes?: readonly string[];
}

const AuthTest = z
  .object({
    team: z.string().catch(''),
    team_id: z.string(),
    user: z.string().catch('the assistant'),
    user_id: z.string(),
    bot_id: z.string(),
    /** Where the SDK puts the x-oauth-scopes header. */
    response_metadata: z.object({ scopes: z.array(z.string()).optional() }).optional(),
  })
  .transform(({ team, team_id, user, user_id, bot_id, response_metadata }) => ({
    self: { team: team_id, user: user_id, bot: bot_id },
    workspace: team || team_id,
    handle: user,
    scopes: response_metadata?.scopes,
  }));

/** Unlike the runtime's `identify`, it does not wait for a Slack that is out of reach. */
export function signIn(api: SlackApi): Promise<Read<SignedIn>> {
  return api.call('auth.test', {}, AuthTest);
}

export const KINDS = ['public', 'private', 'group', 'direct'] as const;
const TYPES = { public: 'public_channel', private: 'private_channel', group: 'mpim', direct: 'im' };

export interface Conversation {
  id: string;
  name: string;
  kind: (typeof KINDS)[number];
}

const flag = z.boolean().nullish();
export const Conversation = z
  .object({ id: z.string(), name: z.string().catch(''), is_im: flag, is_mpim: flag, is_private: flag })
  .transform(({ id, name, is_im, is_mpim, is_private }): Conversation => {
    return { id, name, kind: is_im ? 'direct' : is_mpim ? 'group' : is_private ? 'private' : 'public' };
  });

/** Where the assistant can be asked: it is a member, and they are not archived. */
export async function joinedOf(api: SlackApi, kinds: readonly Conversation['kind'][]): Promise<Read<Conversation[]>> {
  const args = { types: kinds.map((kind) => TYPES[kind]).join(), exclude_archived: true };
  const read = await api.pages('users.conversations', args, z.object({ channels: z.array(Conversation) }));
  return read.ok ? { ok: true, value: read.value.flatMap(({ channels }) => channels) } : read;
}
