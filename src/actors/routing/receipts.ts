// A choice receipt quotes other threads, so an edit or a deletion there has to find it.
import { Labelled } from '../../access/gate.js';
import { isSameThread, linkOf } from '../../persistence/links.js';
import type { Thread } from '../../persistence/records.js';
import type { ChoiceReceipt } from '../../persistence/routing-records.js';
import type { Tables } from '../../persistence/store.js';

export const WHICH = 'which';

/** The rest of a receipt, where no model was asked. */
export function unchosen(): { candidates: never[]; read: ChoiceReceipt['read'] } {
  return { candidates: [], read: { records: 0, conversations: 0 } };
}

export function putChoice(tables: Tables, work: string, thread: Thread, receipt: ChoiceReceipt): void {
  tables.choices.put([work, receipt.input], receipt);
  for (const quoted of [thread, ...receipt.candidates.map((candidate) => candidate.thread)])
    tables.quoted.put([quoted.conversation, quoted.thread, receipt.input], { ...thread, input: receipt.input });
}

/** A message of this thread is gone or replaced. Its summaries go, with the reasons and the questions that may repeat them. */
export function eraseQuotes(tables: Tables, source: Thread): void {
  const blank = ({ labels }: Labelled<string>) => new Labelled('', labels);
  for (const { input, ...thread } of tables.quoted.listIntact([source.conversation, source.thread])) {
    const { work } = linkOf(tables, thread);
    const receipt = tables.choices.getIntact([work, input]);
    // It is between two Works, and must still be found once it has arrived.
    if (!receipt) continue;
    tables.quoted.remove([source.conversation, source.thread, input]);
    const candidates = receipt.candidates.map((one) =>
      isSameThread(one.thread, source) ? { ...one, summary: blank(one.summary) } : one,
    );
    tables.choices.put([work, input], { ...receipt, candidates, reason: undefined });
    for (const question of tables.effects.listIntact([receipt.from, input, `${input}#${WHICH}`]))
      tables.effects.put([receipt.from, input, question.key], { ...question, payload: blank(question.payload) });
  }
}
