import { Gate } from '../../access/gate.js';
import { conversationLabel } from '../../access/labels.js';
import type { WorkEvent } from '../../machines/work-protocol.js';
import type { Input, PrivateInput, SpokenInput } from '../../persistence/input-records.js';
import type { Turn } from '../../persistence/session-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { restoreOf } from '../../persistence/upkeep-records.js';
import { blank } from '../actions/action.js';
import { eraseFreeText, withdrawProposals } from '../actions/proposals.js';
import { goalsOfWork } from '../goals/trunk.js';
import type { Change } from '../job.js';
import { eraseQuotes } from '../routing/receipts.js';
import { retireSession } from '../turn/session.js';

type Written = SpokenInput | PrivateInput;

/** A Work as it stands when a message reaches it. */
export interface Standing {
  work: string;
  now: number;
  /** The input under way, if any. */
  current: string | null;
  queue: string[];
  /** What was said before this may have been answered by a store that is lost. */
  restoredAt: number;
}

export function standingOf(store: ReadTables, work: string, now: number): Standing {
  const { input: current = null, queue = [] } = store.works.get([work])?.context ?? {};
  return { work, now, current, queue, restoredAt: restoreOf(store)?.at ?? -Infinity };
}

export function isPending({ current, queue }: Standing, input: string): boolean {
  return input === current || queue.includes(input);
}

export function isSameText(a: Written, b: Written): boolean {
  return textOf(a) === textOf(b);
}

/** Puts a later version of a message in its place, and outdates whatever was built on the earlier one. */
export function edit(standing: Standing, known: Written, next: Written): Change {
  const isChanged = !isSameText(known, next);
  return {
    events: isChanged ? restartIfSeen(standing, known.id) : [],
    writes(tables) {
      // Even with the same text the revision moves on, or an older edit that is still on its way would win.
      tables.inputs.put([standing.work, known.id], next);
      withdrawProposals(tables, standing.work, known.id, standing.now);
      if (!isChanged) return;
      invalidate(tables, standing.work, known.id);
      if ('thread' in known.destination) eraseQuotes(tables, known.destination);
    },
  };
}

/** Puts a row with no text in a message's place, and erases everything that was built on it. */
export function erase(
  standing: Standing,
  known: Input | undefined,
  replacement: Extract<Input, { kind: 'handled' | 'deleted' }>,
): Change {
  const { work, now } = standing;
  const { id } = replacement;
  const withdrawal: WorkEvent[] = isPending(standing, id) ? [{ type: 'withdrawn', inputs: [id] }] : [];
  return {
    events: known ? [...withdrawal, ...restartIfSeen(standing, id)] : [],
    writes(tables) {
      tables.inputs.put([work, id], replacement);
      if (!known) return;
      recordWithdrawal(
        tables,
        work,
        id,
        replacement.kind === 'handled' ? replacement.reason : replacement.moved ? 'separated' : 'deleted',
        now,
      );
      withdrawProposals(tables, work, id, now);
      eraseTurns(tables, standing, id);
      if ('destination' in known && 'thread' in known.destination) eraseQuotes(tables, known.destination);
    },
  };
}

/** Someone has deleted one of the assistant's own posts. It goes the way of a deleted message. */
export function eraseAnswer(store: ReadTables, standing: Standing, post: string): Change | undefined {
  const { work } = standing;
  const receipt = store.receipts.list([work]).find(({ message }) => message === post);
  const effect = receipt && store.effects.get([work, receipt.input, receipt.key]);
  if (!receipt || !effect) return undefined;
  const { turn: number, rendered, key } = effect;
  return {
    // No session is told of a fixed notice.
    events: number !== undefined || rendered ? [{ type: 'revised' }] : [],
    writes(tables) {
      tables.receipts.put([work, receipt.input, receipt.key], { ...receipt, deleted: true });
      if (number === undefined) {
        tables.effects.put([work, receipt.input, key], { ...effect, payload: blank(effect.payload) });
        // A session hears what the application wrote under its effect's key.
        return eraseTurns(tables, standing, key);
      }
      eraseTurns(tables, standing, receipt.input, (one) => one.number === number);
      // The Work's turn was only a copy of its goal's.
      const input = tables.inputs.get([work, receipt.input]);
      if (input?.kind !== 'goal') return;
      for (const turn of markStale(tables, input.goal, (one) => one.number === input.attempt))
        eraseTurn(tables, input.goal, turn);
    },
  };
}

/** A turn is not shown what waits behind it. But an older message may have been shown as history before it was queued. */
function restartIfSeen({ current, queue }: Standing, input: string): WorkEvent[] {
  return current !== null && (input < current || !queue.includes(input)) ? [{ type: 'revised' }] : [];
}

/** Pending inputs get no answer after all. Their words stay, as context. */
export function withdraw({ work, now, restoredAt }: Standing, inputs: readonly SpokenInput[], reason: string): Change {
  // As context these get no turn, but they are still looked up: one may be a `forget` that was obeyed before the stop.
  const doubted = inputs.filter(({ at }) => at < restoredAt).map(({ id }): WorkEvent => ({ type: 'input', input: id }));
  return {
    events: inputs.length > 0 ? [{ type: 'withdrawn', inputs: inputs.map((input) => input.id) }, ...doubted] : [],
    writes(tables) {
      for (const input of inputs) {
        tables.inputs.put([work, input.id], { ...input, kind: 'context' });
        recordWithdrawal(tables, work, input.id, reason, now);
        withdrawProposals(tables, work, input.id, now);
      }
    },
  };
}

/** The stale turns of a Work and of its goals, each with the ID that its rows are under. */
function invalidate(
  tables: Tables,
  work: string,
  input: string,
  isAffected = (turn: Turn) => turn.heard.includes(input),
) {
  const own = markStale(tables, work, isAffected);
  // A goal hears the Work's answers together with the messages that they answer.
  const tainted = new Set([input, ...own.map((turn) => turn.input)]);
  const ofGoals = goalsOfWork(tables, work).flatMap((goal) =>
    markStale(tables, goal, ({ heard }) => heard.some((id) => tainted.has(id))).map((turn) => ({ owner: goal, turn })),
  );
  return [...own.map((turn) => ({ owner: work, turn })), ...ofGoals];
}

/** Each such turn, and every later one that could read its room, since it may have built on it. No other room notices. */
function markStale(tables: Tables, owner: string, isAffected: (turn: Turn) => boolean): Turn[] {
  const rooms = new Set<string>();
  const stale: Turn[] = [];
  for (const turn of tables.turns.list([owner])) {
    const couldRead = () => tables.sessions.require([owner, turn.session]).clearance.some((label) => rooms.has(label));
    if (!isAffected(turn) && !(rooms.size > 0 && couldRead())) continue;
    rooms.add(conversationLabel(turn.audience.conversation));
    retireSession(tables, owner, turn.session, 'input_changed');
    stale.push({ ...turn, stale: true });
  }
  for (const turn of stale) tables.turns.put([owner, turn.number], turn);
  return stale;
}

function eraseTurns(
  tables: Tables,
  { work, now }: Standing,
  input: string,
  isAffected?: (turn: Turn) => boolean,
): void {
  const stale = invalidate(tables, work, input, isAffected);
  for (const { owner, turn } of stale) eraseTurn(tables, owner, turn);
  const numbers = stale.filter(({ owner }) => owner === work).map(({ turn }) => turn.number);
  if (numbers.length > 0) eraseFreeText(tables, work, numbers, now);
}

export function eraseTurn(tables: Tables, work: string, turn: Turn): void {
  tables.turns.put([work, turn.number], { ...turn, draft: undefined, parts: undefined, gaps: [] });
  tables.transcripts.remove([work, turn.session, turn.number]);
  // The effect itself stays, since a post of unknown outcome must still be looked for.
  for (const effect of tables.effects.list([work, turn.input]).filter((one) => one.turn === turn.number)) {
    tables.effects.put([work, turn.input, effect.key], { ...effect, payload: blank(effect.payload) });
  }
}

function recordWithdrawal(tables: Tables, work: string, input: string, reason: string, at: number): void {
  const key = `${input}#${reason}`;
  tables.receipts.put([work, input, key], { key, input, at, outcome: 'withdrawn', reason });
}

function textOf({ text }: Written): string | undefined {
  return new Gate(text.labels).admit(text);
}
