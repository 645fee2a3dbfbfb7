import { shortId } from '../actors/routing/references.js';
import type { ChoiceReceipt } from '../persistence/routing-records.js';
import { GOAL_HISTORY } from '../wording/goal-views.js';
import { ROUTING_HISTORY } from '../wording/routing-views.js';
import type { Fact } from './change-facts.js';
import type { Happening } from './entries.js';
import { goalsOf } from './goal-row.js';
import { ifReadable, type Viewer } from './viewer.js';

/** The line for a choice receipt. It is built field by field, since the receipt holds text. */
export function choiceEntry(viewer: Viewer, work: string, receipt: ChoiceReceipt): Happening {
  const { at, by, choice, from, read } = receipt;
  const candidates = receipt.candidates.map(({ work: other, thread, summary }, index): Fact => {
    const value = ROUTING_HISTORY.place(other, viewer.name('conversation', thread.conversation).name);
    return { name: `Candidate ${index + 1}`, value, link: other, text: viewer.reveal(summary) || undefined };
  });
  const reason = viewer.reveal(receipt.reason);
  const leadingTo = (name: string, other: string): Fact => ({
    name,
    value: shortId(other),
    link: other === work ? undefined : other,
  });
  const facts = [
    ROUTING_HISTORY.isWork(choice) ? leadingTo('Choice', choice) : { name: 'Choice', value: choice },
    ...(reason ? [{ name: 'Reason', value: reason }] : []),
    ...(from === work ? [] : [leadingTo('Began in', from)]),
    ...(candidates.length > 0 ? candidates : [{ name: 'Candidates', value: 'None' }]),
    { name: 'Read', value: ROUTING_HISTORY.read(read) },
  ];
  const summary = ROUTING_HISTORY.choice(receipt, work);
  return {
    kind: 'choice',
    at,
    summary,
    by,
    choice,
    read,
    candidates: receipt.candidates.map((one) => one.work),
    facts,
  };
}

/** A line for the opening of each of a Work's goals. */
export function goalOpenings(viewer: Viewer, work: string): (Happening & { id: string })[] {
  return goalsOf(viewer.store, work).flatMap(({ id }) => {
    const goal = ifReadable(() => viewer.store.goals.get([id]));
    if (!goal) return [];
    const summary = GOAL_HISTORY.opened(id, viewer.name('person', goal.requester).name);
    const facts = [goalFact(id), { name: 'Why', value: GOAL_HISTORY.origin(goal.origin) }];
    return [{ kind: 'goal', id: `goal ${id}`, at: goal.at, summary, goal: id, facts }];
  });
}

export function goalFact(goal: string): Fact {
  return { name: 'Goal', value: goal, link: goal };
}

/** Where a separated message is now. Its row no longer names its thread, but a reply to it does. */
export function movedFacts({ store }: Viewer, work: string, input: string): Fact[] | undefined {
  const [reply] = store.effects.listIntact([work, input], { limit: 1 });
  if (!reply || !('thread' in reply.destination)) return undefined;
  const [link] = store.links.listIntact([reply.destination.conversation, reply.destination.thread]);
  return link && [{ name: 'Moved to', value: shortId(link.work), link: link.work }];
}
