import { z } from 'zod';
import { backoffMs, pause, type Clock } from '../clock.js';
import { ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { isBadToken, type SlackApi } from './api.js';

const AuthTest = z.object({
  team_id: z.string(),
  user_id: z.string(),
  bot_id: z.string(),
  url: z
    .url({ protocol: /^https$/ })
    .optional()
    .catch(undefined),
});

/** Who the assistant is in Slack. */
export interface Identity {
  team: string;
  user: string;
  bot: string;
  /** The workspace's address, with which a link to a message begins. */
  url?: string;
}

/** Waits for Slack if it is out of reach, as it is on a laptop that has just woken. */
export async function identify(
  api: SlackApi,
  { clock, log }: { clock: Clock; log: Log },
  signal: AbortSignal,
): Promise<Identity> {
  for (let failures = 0; ; failures += 1) {
    signal.throwIfAborted();
    const read = await api.call('auth.test', {}, AuthTest);
    if (read.ok)
      return { team: read.value.team_id, user: read.value.user_id, bot: read.value.bot_id, url: read.value.url };
    if (isBadToken(read)) {
      throw new ThreadworkError(
        'bad_token',
        `Slack refused SLACK_BOT_TOKEN (${read.code}). Reinstall the app, and copy its Bot User OAuth Token.`,
      );
    }
    log.warn({ code: read.code }, 'Slack cannot be reached yet');
    await pause(clock, backoffMs(failures, read.retryAfterMs), signal);
  }
}
