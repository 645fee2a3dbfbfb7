// What every method of the Web API does with its arguments.
import type { z } from 'zod';
import { SCOPES } from './manifest.js';
import type { Json, Workspace } from './workspace.js';

export type Args = Record<string, string | undefined>;
export type Method = (workspace: Workspace, args: Args, origin: string) => Json;

/** Slack may return fewer than `limit`, so a caller that does not page is caught. */
const PAGE = 40;

/** Its message is the error that Slack answers with. */
export class Refusal extends Error {}

export function refuse(error: string): never {
  throw new Refusal(error);
}

export function grantedScopes({ addedScopes, withheldScopes }: Workspace): string[] {
  return [...SCOPES, ...addedScopes].filter((scope) => !withheldScopes.has(scope));
}

export function needs(workspace: Workspace, scope: string): void {
  if (!grantedScopes(workspace).includes(scope)) refuse('missing_scope');
}

/** An argument that is JSON. */
export function parsed<T>(schema: z.ZodType<T>, json: string | undefined, error: string): T {
  try {
    return schema.parse(JSON.parse(json ?? ''));
  } catch {
    return refuse(error);
  }
}

export function page(key: string, all: readonly unknown[], { cursor, limit }: Args): Json {
  const from = Number(cursor ?? 0);
  const to = from + Math.min(PAGE, Number(limit ?? 100));
  const more = to < all.length;
  return { [key]: all.slice(from, to), has_more: more, response_metadata: { next_cursor: more ? String(to) : '' } };
}
