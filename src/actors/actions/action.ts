// What can be told from an action, and from the message that asked for it.
import type { Stake } from '../../access/authority.js';
import { Gate, Labelled, type Evidence } from '../../access/gate.js';
import { union, type Label } from '../../access/labels.js';
import type { Action, Cells, Request } from '../../persistence/action-records.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import type { Job } from '../job.js';

export const NO_CELLS: Cells = { assignees: [], completed: false, due: null, status: null };
export const CELL_NAMES = ['completed', 'status', 'due', 'assignees'] as const;

/** Two actions with one target are never under way at once, and the newer draft replaces the older. */
export function targetOf(action: Action): string {
  if (action.type === 'update') return itemTarget(action.list, action.item);
  if (action.type === 'call') return digest(JSON.stringify([action.server, action.tool, wordsIn(action.arguments)]));
  const { assignees, due } = action.cells;
  return digest(JSON.stringify([action.list, wordsIn(action.title).toLowerCase(), assignees, ...(due ? [due] : [])]));
}

export function itemTarget(list: string, item: string): string {
  return digest(`${list} ${item}`);
}

export function stakeOf(action: Action): Stake {
  if (action.type === 'call') return { assignees: [] };
  const { assignees: becomes, ...others } = action.cells;
  if (action.type === 'create') return { assignees: [], becomes, isNew: true };
  const altersTask = action.note !== undefined || differences(action.before, others).length > 0;
  return { assignees: action.before.assignees, becomes, altersTask };
}

/** Whether both would write the same, to a task that both saw alike. */
export function isSameChange(a: Action, b: Action): boolean {
  return contentOf(a) === contentOf(b);
}

function contentOf(action: Action): string {
  const cells =
    action.type === 'call'
      ? []
      : CELL_NAMES.map((name) => [name, action.cells[name] !== undefined, action.cells[name]]);
  const version = action.type === 'update' && action.version;
  return JSON.stringify([targetOf(action), version, cells, freeTextOf(action).map(wordsIn)]);
}

/** What a model wrote for it. Everything else in an action is typed, and carries only its List's label. */
export function freeTextOf(action: Action): Labelled<string>[] {
  if (action.type === 'call') return [action.arguments];
  return [...(action.type === 'create' ? [action.title] : []), ...(action.note ? [action.note] : [])];
}

export function withoutFreeText(action: Action): Action {
  if (action.type === 'call') return { ...action, arguments: blank(action.arguments) };
  const title = action.type === 'create' ? blank(action.title) : action.title;
  return { ...action, title, note: action.note && blank(action.note) };
}

export function blank({ labels }: Labelled<string>): Labelled<string> {
  return new Labelled('', labels);
}

export function evidenceOf(actions: readonly Action[]): Evidence[] {
  return actions.flatMap((action) => (action.type === 'call' ? [] : [action.evidence]));
}

/** What a reader needs in order to be shown them. */
export function labelsOf(actions: readonly Action[]): Label[] {
  const titles = actions.flatMap((action) => (action.type === 'call' ? [] : [action.title]));
  return union(...[...evidenceOf(actions), ...titles, ...actions.flatMap(freeTextOf)].map(({ labels }) => labels));
}

/** For comparing, and for text that is labelled again with `labelsOf`. */
export function wordsIn(text: Labelled<string>): string {
  return new Gate(text.labels).admit(text) ?? '';
}

/** The message that asks for them. It names the turn only if they hold words that the model wrote in it. */
export function requestOf(
  { job, input: { id, revision } }: { job: Job; input: SpokenInput },
  actions: readonly Action[],
): Request {
  return {
    id,
    revision,
    turn: actions.some((action) => freeTextOf(action).length > 0) ? job.context.attempt : undefined,
  };
}

/** Whether its message still asks for it: not edited, deleted or stopped, and with its free text not erased. */
export function stillStands(store: ReadTables, work: string, { id, revision, turn }: Request): boolean {
  const input = store.inputs.require([work, id]);
  return (
    wantsTurn(input) && input.revision === revision && (turn === undefined || !store.turns.get([work, turn])?.erased)
  );
}

/** How many lines of the notes are this one. */
export function timesNoted(notes: string, note: string): number {
  return note === '' ? 0 : notes.split('\n').filter((line) => line.trim() === note).length;
}

/** The cells among `wanted` that `actual` does not have. */
export function differences(actual: Cells, wanted: Partial<Cells>): (keyof Cells)[] {
  return CELL_NAMES.filter(
    (name) => wanted[name] !== undefined && JSON.stringify(actual[name]) !== JSON.stringify(wanted[name]),
  );
}
