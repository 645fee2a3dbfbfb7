import { PUBLIC, union } from '../../access/labels.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Preparation } from '../../tools/preparation.js';
import { WRITES } from '../../wording/actions.js';
import { TASKS } from '../../wording/tasks.js';
import { causeOf } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import { requestOf } from './action.js';
import type { CardParts } from './cards.js';
import { isListEvidence } from './list-evidence.js';
import type { Asked } from './planner.js';

/** What became of the model's draft. */
export type DraftFate = 'posted' | 'withheld' | 'none';

/** What the thread is told of changes that were not made. `isAlone`: nothing else is written, proposed or said. */
export function shortfallOf({ store, channel }: CardParts, asked: Asked, draft: DraftFate, isAlone: boolean): Effect[] {
  const { job, input, changes, gate } = asked;
  const lines = linesOf(changes, draft, isAlone);
  if (lines.length === 0) return [];
  // A refusal may name a List, a task or a tool. The rest is fixed wording.
  const { labels, evidence } = changes.refusals.size > 0 ? gate : { labels: [], evidence: [] };
  const made = { labels: union([PUBLIC], labels), evidence: evidence.filter(isListEvidence) };
  const reply = { markdown: lines.join(' '), fallback: `${WRITES.notAsAsked} ${TASKS.noLongerShown}` };
  const earlier = store.effects.list([job.work, input.id]).filter(({ key }) => key.includes('#unmade'));
  const cause = { ...causeOf(input), request: requestOf(asked, changes.actions) };
  return renderedPost(channel, cause, `unmade${earlier.length + 1}`, made, reply);
}

function linesOf(changes: Preparation, draft: DraftFate, isAlone: boolean): string[] {
  const lines = [...changes.refusals];
  // A draft that may go out claims nothing, and is the model's own account of what went wrong.
  if (draft !== 'posted' && changes.bar !== 'acted_already') {
    if (changes.hasUnmended) lines.push(isAlone ? TASKS.notChanged : WRITES.notAsAsked);
    else if (isAlone && draft === 'withheld' && lines.length === 0) lines.push(TASKS.notChanged);
  }
  return draft === 'withheld' ? [...lines, WRITES.restLeftOut] : lines;
}
