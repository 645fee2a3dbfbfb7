import { ThreadworkError } from '../errors.js';
import type { ReadTables } from '../persistence/store.js';
import { threadOfLink } from '../slack/links.js';
import { timelineOf, type Timeline } from './timeline.js';
import type { Viewer } from './viewer.js';
import { glanceAt, rowOf, type WorkRow } from './work-row.js';

export type WorkView = WorkRow & Timeline;

/** One Work, with its latest `steps` or with all of them. `reference` is its ID, or a link to a message in its thread. */
export function viewWork(viewer: Viewer, reference: string, steps?: number): WorkView {
  const work = findWork(viewer.store, reference);
  return { ...rowOf(viewer, glanceAt(viewer, work)), ...timelineOf(viewer, work, steps) };
}

export function findWork({ links, works, inputs }: ReadTables, reference: string): string {
  // As it is pasted from a message: between backticks, or in Slack's <link|label>.
  const written = reference.trim().replace(/^[<`]|(?:\|.*)?[>`]$/g, '');
  const thread = threadOfLink(written);
  if (thread) return links.get([thread.conversation, thread.thread])?.work ?? notFound('That thread has no Work.');
  const id = written.toLowerCase();
  if (!/^[a-z][\da-f]{20}$/.test(id)) {
    throw new ThreadworkError('bad_usage', 'Give the whole ID of a Work, or the link to a message in its thread.');
  }
  return works.has([id]) || inputs.keys([id]).length > 0 ? id : notFound(`There is no Work ${id}.`);
}

function notFound(message: string): never {
  throw new ThreadworkError('not_found', message);
}
