// The owner's outbox and channels keep rows about a Work outside it.
import type { Input } from '../../persistence/input-records.js';
import { ROUTES } from '../../persistence/personal-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { conversationOf } from '../personal/conversation.js';

/** The keys under which the outbox would hold this Work's answers and its goals' reports. */
function subjectsOf(inputs: readonly Input[]): [string, string][] {
  return inputs.flatMap((input) =>
    input.kind === 'goal' || input.kind === 'request'
      ? [[conversationOf({ owner: { account: input.author } }), input.kind === 'goal' ? input.goal : input.id]]
      : [],
  );
}

export function hasUnheard({ unheard }: ReadTables, inputs: readonly Input[]): boolean {
  return subjectsOf(inputs).some((subject) => unheard.has(subject));
}

/** Called while its effects are still there. */
export function removeFromOutbox(tables: Tables, work: string, inputs: readonly Input[]): void {
  const { outbox, sends, effects, arrivals } = tables;
  for (const subject of subjectsOf(inputs))
    for (const [, , number] of outbox.keys(subject)) outbox.remove([...subject, Number(number)]);
  for (const [, , key] of effects.keys([work])) sends.remove([String(key)]);
  const own = new Set(inputs.map(({ id }) => id));
  for (const route of ROUTES.filter((one) => tables.threads.list([work]).some(({ thread }) => thread.startsWith(one))))
    for (const [, id] of arrivals.keys([route]))
      if (arrivals.listIntact([route, String(id)]).some(({ input }) => own.has(input)))
        arrivals.remove([route, String(id)]);
}
