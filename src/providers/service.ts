// What the providers that call a service have in common: their options, and what each kind of error means.
import { z } from 'zod';
import { IMAGES_REFUSED, type ModelFailure } from '../actors/provider.js';
import type { Entry } from '../persistence/session-records.js';

/** A stream that is silent for this long has died. */
export const IDLE_TIMEOUT_MS = 120_000;
/** A longer Retry-After is cut to this, so that the requester hears something. */
const LONGEST_RETRY_AFTER_MS = 120_000;
/** A server may go on to echo the request, whose words must not decide what the error was. */
const TELLING_CHARS = 200;

const OVERFLOW = /prompt is too long|context[ _](window|limit|length|size)|maximum model length|request too large/i;
const ABOUT_IMAGES = /image|\bvision|multi-?modal/i;

/** A count that is missing or makes no sense is none. It must not cost anyone their answer. */
export const Tokens = z.int().nonnegative().catch(0);

export interface ServiceOptions {
  model: string;
  baseUrl: string;
  idleTimeoutMs?: number;
  choiceDeadlineMs?: number;
}

export interface ServiceError {
  /** Missing when the connection failed, or the stream broke after it had begun. */
  status?: unknown;
  /** The service's own name for the error. */
  kind?: unknown;
  message: string;
  headers?: unknown;
}

export function hasImages(entries: readonly Entry[]): boolean {
  return entries.some((entry) => entry.role === 'user' && Boolean(entry.images?.length));
}

export function failureOf({ status, kind, message, headers }: ServiceError, sentImages: boolean): ModelFailure {
  const name = codeOf(kind, 'error');
  const said = `${name} ${message.slice(0, TELLING_CHARS)}`;
  if (status === 413) return sentImages ? IMAGES_REFUSED : { type: 'too_long' };
  if (OVERFLOW.test(said) && [undefined, 400, 422, 429, 500].some((one) => one === status)) return { type: 'too_long' };
  // llama.cpp answers an image that it cannot read with a 500.
  if (sentImages && ABOUT_IMAGES.test(said) && [undefined, 400, 415, 422, 500].some((one) => one === status)) {
    return IMAGES_REFUSED;
  }
  if (typeof status !== 'number') return { type: 'passing_error', code: 'connection' };
  const code = `${status} ${name}`;
  // An empty account is a 429 too, but no wait fills it.
  const mayPass = (status >= 500 || [408, 409, 429].includes(status)) && name !== 'insufficient_quota';
  return mayPass ? { type: 'passing_error', code, retryAfterMs: waitOf(headers) } : { type: 'lasting_error', code };
}

/** Codes are logged, so a server's is kept only if it is an identifier, and not text. */
export function codeOf(value: unknown, otherwise: string): string {
  return typeof value === 'string' && /^\w{1,64}$/.test(value) ? value : otherwise;
}

function waitOf(headers: unknown): number {
  const value = (headers instanceof Headers && headers.get('retry-after')) || '0';
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Math.min(LONGEST_RETRY_AFTER_MS, Math.max(0, ms || 0));
}
