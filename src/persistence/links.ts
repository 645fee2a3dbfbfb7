import type { Link, Thread } from './records.js';
import type { ReadTables, Tables } from './store.js';

export function linkOf({ links }: ReadTables, { conversation, thread }: Thread): Link {
  return links.require([conversation, thread]);
}

/** Every link is written here, since two indexes follow it: a Work's threads, and a conversation's latest. */
export function putLink({ links, threads, recent }: Tables, conversation: string, link: Link): void {
  const { work, thread, activeAt, listed } = link;
  const before = links.get([conversation, thread]);
  links.put([conversation, thread], link);
  if (before?.work !== work) {
    if (before) threads.remove([before.work, conversation, thread]);
    threads.put([work, conversation, thread], { conversation, thread });
  }
  if (before?.listed) recent.remove([conversation, before.activeAt, thread]);
  if (listed) recent.put([conversation, activeAt, thread], link);
}

export function changeLink(tables: Tables, thread: Thread, changes: Partial<Link>): void {
  putLink(tables, thread.conversation, { ...linkOf(tables, thread), ...changes });
}

export function conversationsOf({ threads }: ReadTables, work: string): string[] {
  return [...new Set(threads.list([work]).map(({ conversation }) => conversation))];
}

export function isSameThread(a: Thread | { person: string }, b: Thread): boolean {
  return 'thread' in a && a.conversation === b.conversation && a.thread === b.thread;
}
