import type { Preparation } from '../../tools/preparation.js';
import { WRITES } from '../../wording/actions.js';
import { TASKS } from '../../wording/tasks.js';

/** What became of the model's draft. */
export type DraftFate = 'posted' | 'withheld' | 'none';

/** What the thread is told of changes that were not made. `isAlone`: nothing else is written, proposed or said. */
export function shortfallOf(changes: Preparation, draft: DraftFate, isAlone: boolean): string[] {
  const lines = [...changes.refusals];
  // A draft that may go out claims nothing, and is the model's own account of what went wrong.
  if (draft !== 'posted' && changes.bar !== 'acted_already') {
    if (changes.hasUnmended) lines.push(isAlone ? TASKS.notChanged : WRITES.notAsAsked);
    else if (isAlone && draft === 'withheld' && lines.length === 0) lines.push(TASKS.notChanged);
  }
  return draft === 'withheld' ? [...lines, WRITES.restLeftOut] : lines;
}
