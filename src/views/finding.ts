// What someone means by what they typed or pasted.
import { ThreadworkError } from '../errors.js';
import type { ReadTables } from '../persistence/store.js';
import type { Key } from '../persistence/table.js';
import { threadOfLink } from '../slack/links.js';

const MATCHES_NAMED = 5;

/** The whole ID of a goal or of a Work. A goal can be named by its job ID too. */
export function find(store: ReadTables, reference: string): string {
  const written = bare(reference).toLowerCase();
  if (!/^(?:[\da-f]{4}|g[\da-f]{4,20})$/.test(written)) return findWork(store, reference);
  const id = written.replace(/^g?/, 'g');
  return (
    theOne(id, store.goals.keys([], { from: [id], limit: MATCHES_NAMED })) ?? notFound(`There is no goal ${written}.`)
  );
}

/** `reference` is a Work's ID, its short ID, or a link to a message in one of its threads. */
export function findWork({ links, works, inputs }: ReadTables, reference: string): string {
  const thread = threadOfLink(bare(reference));
  if (thread) return links.get([thread.conversation, thread.thread])?.work ?? notFound('That thread has no Work.');
  const id = bare(reference).toLowerCase();
  if (!/^[a-z][\da-f]{8,20}$/.test(id)) {
    throw new ThreadworkError(
      'bad_usage',
      "Give the whole ID of a Work or its first 9 characters, a goal's job ID, or the link to a message in a thread.",
    );
  }
  // A thread that has held nothing but commands has inputs, and no snapshot.
  const keys = [works, inputs].flatMap((table) => table.keys([], { from: [id], limit: MATCHES_NAMED }));
  return theOne(id, keys) ?? notFound(`There is no Work ${id}.`);
}

/** As it is pasted from a message: between backticks, or in Slack's <link|label>. */
function bare(reference: string): string {
  return reference.trim().replace(/^[<`]|(?:\|.*)?[>`]$/g, '');
}

function theOne(start: string, keys: readonly Key[]): string | undefined {
  const ids = [...new Set(keys.map(([id]) => String(id)))].filter((id) => id.startsWith(start));
  if (ids.length > 1) throw new ThreadworkError('bad_usage', `That names several. Give one ID: ${ids.join(', ')}.`);
  return ids[0];
}

function notFound(message: string): never {
  throw new ThreadworkError('not_found', message);
}
