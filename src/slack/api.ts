import {
  LogLevel,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  type Logger,
} from '@slack/web-api';
import { z } from 'zod';
import type { Read, Unreadable } from '../actors/channel.js';
import { backoffMs, pause, type Clock } from '../clock.js';
import { codeOf } from '../errors.js';
import type { Log } from '../log.js';
import { plainFetch, TIMEOUT_MS } from './http.js';

/** The SDKs' own log lines can quote payloads. Every failure is logged by us, without its text. */
export const silentLogger: Logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

/** By default the SDK retries for half an hour, which posts twice and skips the recheck. */
export function clientOptions(apiUrl: string) {
  return {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: TIMEOUT_MS,
    // A post must not wait in the SDK's queue after its audience was read.
    maxRequestConcurrency: Infinity,
  };
}

const BAD_TOKEN = new Set([
  'invalid_auth',
  'not_authed',
  'token_revoked',
  'token_expired',
  'account_inactive',
  'not_allowed_token_type',
]);
const GONE = new Set(['channel_not_found', 'not_in_channel', 'user_not_found', 'user_not_visible', 'thread_not_found']);
/** Failures from before a single byte was sent. */
const NEVER_CONNECTED = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT']);
export const RATE_LIMITED = 'ratelimited';
const UNREACHABLE = 'unreachable';

/** No sane conversation has more pages. A cursor that loops must not be followed for ever. */
const MAX_PAGES = 1000;

const Page = z.object({
  has_more: z.boolean().optional(),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

export function isBadToken({ code }: Unreadable): boolean {
  return BAD_TOKEN.has(code);
}

/** The request was certainly not acted on, and may be made again later. */
export function neverArrived(failure: Unreadable): boolean {
  return failure.code === RATE_LIMITED || failure.code === UNREACHABLE || isBadToken(failure);
}

export interface Patience {
  signal: AbortSignal;
  forMs?: number;
}

/** Makes one request, and throws the SDK's errors. */
export type Transport = (method: string, args: Record<string, unknown>) => Promise<unknown>;

export function webTransport(token: string, apiUrl: string): Transport {
  const client = new WebClient(token, {
    ...clientOptions(apiUrl),
    fetch: plainFetch,
    timeout: 0,
    logger: silentLogger,
  });
  return (method, args) => client.apiCall(method, args);
}

/** Slack's Web API: one request a call, every response parsed, every failure a value. */
export class SlackApi {
  /** Slack's limits are per method, and for posts per channel. */
  readonly #limitedUntil = new Map<string, number>();
  #tokenWorks = false;

  constructor(
    private readonly transport: Transport,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  async call<T>(method: string, args: Record<string, unknown>, schema: Pick<z.ZodType<T>, 'parse'>): Promise<Read<T>> {
    const limit = method === 'chat.postMessage' ? `${method} ${String(args.channel)}` : method;
    const retryAfterMs = (this.#limitedUntil.get(limit) ?? 0) - this.clock.now();
    if (retryAfterMs > 0) return { ok: false, why: 'failing', code: RATE_LIMITED, retryAfterMs };
    this.#limitedUntil.delete(limit);
    try {
      const body = await this.transport(method, args);
      this.#tokenWorks = true;
      return { ok: true, value: schema.parse(body) };
    } catch (error) {
      const failure = failureOf(error);
      if (this.#tokenWorks && isBadToken(failure)) {
        this.#tokenWorks = false;
        this.log.error(
          `Slack no longer accepts SLACK_BOT_TOKEN (${failure.code}). Messages are kept, and answered once you restart with a new token`,
        );
      }
      if (failure.retryAfterMs) this.#limitedUntil.set(limit, this.clock.now() + failure.retryAfterMs);
      return failure;
    }
  }

  /** Every page, or a failure: never a part, unless a list's first `enough` items will do. With `patience`, it waits out rate limits. */
  async pages<T>(
    method: string,
    args: Record<string, unknown>,
    schema: z.ZodType<T>,
    patience?: Patience,
    enough = Infinity,
  ): Promise<Read<T[]>> {
    const pages: T[] = [];
    const both = { parse: (body: unknown) => ({ ...Page.parse(body), content: schema.parse(body) }) };
    let cursor: string | undefined;
    let waitedMs = 0;
    while (pages.length < MAX_PAGES) {
      const page = await this.call(method, { limit: Math.min(999, enough), ...args, cursor }, both);
      if (!page.ok) {
        const waitMs = backoffMs(0, page.retryAfterMs);
        waitedMs += waitMs;
        if (page.code !== RATE_LIMITED || !patience || waitedMs > (patience.forMs ?? Infinity)) return page;
        await pause(this.clock, waitMs, patience.signal);
        if (patience.signal.aborted) return page;
        continue;
      }
      pages.push(page.value.content);
      if (enough < Infinity && pages.flat().length >= enough) return { ok: true, value: pages };
      cursor = page.value.response_metadata?.next_cursor;
      if (cursor) continue;
      if (!page.value.has_more) return { ok: true, value: pages };
      break;
    }
    return { ok: false, why: 'failing', code: 'incomplete_read' };
  }
}

export function failureOf(error: unknown): Unreadable {
  if (error instanceof WebAPIRateLimitedError) {
    return { ok: false, why: 'failing', code: RATE_LIMITED, retryAfterMs: error.retryAfter * 1000 };
  }
  if (error instanceof WebAPIRequestError) {
    const code = NEVER_CONNECTED.has(codeOf(error.original) ?? codeOf(error.original.cause) ?? '')
      ? UNREACHABLE
      : 'no_response';
    return { ok: false, why: 'offline', code };
  }
  // For a body that is not JSON, the SDK gives the whole body as the error.
  if (error instanceof WebAPIPlatformError && /^[a-z_]{1,64}$/.test(error.data.error)) {
    const code = error.data.error === 'rate_limited' ? RATE_LIMITED : error.data.error;
    // A bad token is like being offline: nothing is given up, since everything works again once it is replaced.
    return { ok: false, why: BAD_TOKEN.has(code) ? 'offline' : GONE.has(code) ? 'gone' : 'failing', code };
  }
  // A 429 with no Retry-After is a plain Error.
  const isLimit = error instanceof Error && error.message.startsWith('Retry header did not contain');
  return { ok: false, why: 'failing', code: isLimit ? RATE_LIMITED : 'bad_response' };
}
