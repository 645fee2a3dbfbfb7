import { Labelled } from '../../src/access/gate.js';
import { WorkActor } from '../../src/actors/hosting/work-actor.js';
import { journal } from '../../src/persistence/journal.js';
import { digest } from '../../src/text.js';

const drafted = { type: 'drafted', effects: ['e'] };
const ROUTES = {
  idle: [{ type: 'claim' }, drafted, { type: 'sent' }],
  queued: [],
  in_turn: [{ type: 'claim' }],
  uncertain_delivery: [{ type: 'claim' }, drafted, { type: 'unknown' }],
  awaiting_review: [{ type: 'claim' }, { ...drafted, proposals: ['r000001'] }, { type: 'sent' }],
  refused: [{ type: 'claim' }, drafted, { type: 'refused', effects: [] }],
};

/** Stores one more request in a thread's Work, taken by the real chart to `ending`. Returns the Work's ID. */
export function storeRequest(
  tables,
  { conversation, thread, author, at, ending = 'idle', text = 'A sample question' },
) {
  const work = `w${digest(`${conversation} ${thread}`)}`;
  const id = `${at}@${conversation}`;
  const labelled = new Labelled(text, [`conversation:${conversation}`]);
  const destination = { conversation, thread };
  tables.links.put([conversation, thread], { work, thread, origin: 'addressed', unread: false, activeAt: at });
  tables.inputs.put([work, id], { id, author, at, kind: 'request', destination, text: labelled, revision: at });
  const actor = new WorkActor(tables.works.get([work]));
  let step = actor.step({ type: 'input', input: id })!;
  const { moves } = step;
  for (const result of ROUTES[ending]) {
    step = actor.step({ ...result, attempt: step.snapshot.context.attempt })!;
    moves.push(...step.moves);
  }
  tables.works.put([work], step.snapshot);
  if (step.snapshot.value !== 'idle') tables.unfinished.put([work], work);
  journal(tables, work, at, moves);
  return work;
}
