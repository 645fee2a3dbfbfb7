import { linkOf, putLink } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { isSaid } from '../turn/inputs.js';

/**
 * A channel has no other thread to ask again in, so its thread leaves a damaged Work for a new one. A goal reads its
 * messages from its thread's Work, so they are copied.
 */
export function leaveDamaged(tables: Tables, damaged: string, thread: Thread): void {
  const work = `w${digest(`${damaged} damaged`)}`;
  putLink(tables, thread.conversation, { ...linkOf(tables, thread), work });
  const goals = tables.threadGoals.listIntact([thread.conversation, thread.thread]);
  const asked = goals.flatMap((id) => tables.goals.listIntact([id])).flatMap(({ inputs }) => inputs);
  for (const input of asked.flatMap((id) => tables.inputs.listIntact([damaged, id])))
    if (isSaid(input) && input.kind !== 'private') tables.inputs.put([work, input.id], { ...input, kind: 'context' });
}
