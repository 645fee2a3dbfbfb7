import { Gate, Labelled } from '../access/gate.js';
import type { WorkEvent } from '../machines/work-protocol.js';
import type { Input, SpokenInput, Turn } from '../persistence/records.js';
import type { ReadTables, Tables } from '../persistence/store.js';
import { inputOf, isAddressed } from './addressing.js';
import type { Message } from './channel.js';
import { retireSession } from './session.js';
import type { Change } from './supervisor.js';

/** A Work as it stands when a message reaches it. */
export interface Standing {
  work: string;
  now: number;
  /** The input under way, then those that wait. */
  pending: string[];
  /** Those that wait, which no turn has seen. */
  queued: string[];
}

/** A later version of a message replaces the stored one. It is not answered anew, unless it has only now been addressed. */
export function edit(store: ReadTables, standing: Standing, known: SpokenInput, message: Message): Change {
  const { work, pending, queued } = standing;
  const next = { ...known, ...inputOf(message, known.kind) };
  const isChanged = textOf(next) !== textOf(known);
  const isUnanswered = () => store.receipts.list([work, known.id]).length === 0;
  const isNowAsked = isChanged && known.kind !== 'request' && isAddressed(message) && isUnanswered();

  const events: WorkEvent[] = [];
  if (isChanged && !queued.includes(known.id)) events.push({ type: 'revised' });
  if (isNowAsked && !pending.includes(known.id)) events.push({ type: 'input', input: known.id });
  return {
    events,
    writes(tables) {
      // Even with the same text the revision moves on, or an older edit that is still on its way would win.
      tables.inputs.put([work, known.id], isNowAsked ? { ...next, kind: 'request' } : next);
      if (isChanged) invalidate(tables, work, known.id);
    },
  };
}

/** Puts a row with no text in a message's place, and erases everything that was built on it. */
export function erase(standing: Standing, known: Input | undefined, replacement: Exclude<Input, SpokenInput>): Change {
  const { work, pending, queued, now } = standing;
  const { id } = replacement;
  const events: WorkEvent[] = [];
  if (pending.includes(id)) events.push({ type: 'withdrawn', inputs: [id] });
  else if (pending.length > queued.length) events.push({ type: 'revised' });
  return {
    events,
    writes(tables) {
      tables.inputs.put([work, id], replacement);
      if (!known) return;
      recordWithdrawal(tables, work, id, replacement.kind === 'deleted' ? 'deleted' : replacement.reason, now);
      for (const turn of invalidate(tables, work, id)) eraseTurn(tables, work, turn);
    },
  };
}

/** Pending inputs get no answer after all. Their words stay, as context. */
export function withdraw({ work, now }: Standing, inputs: readonly SpokenInput[], reason: string): Required<Change> {
  return {
    events: inputs.length > 0 ? [{ type: 'withdrawn', inputs: inputs.map((input) => input.id) }] : [],
    writes(tables) {
      for (const input of inputs) {
        tables.inputs.put([work, input.id], { ...input, kind: 'context' });
        recordWithdrawal(tables, work, input.id, reason, now);
      }
    },
  };
}

/** Marks the first turn that was told a message as stale, and every later one, since each built on those before. */
function invalidate(tables: Tables, work: string, input: string): Turn[] {
  const turns = tables.turns.list([work]);
  const first = turns.findIndex((turn) => turn.heard.includes(input));
  if (first < 0) return [];
  retireSession(tables, work, 'input_changed');
  const stale = turns.slice(first).map((turn) => ({ ...turn, stale: true }));
  for (const turn of stale) tables.turns.put([work, turn.number], turn);
  return stale;
}

function eraseTurn(tables: Tables, work: string, turn: Turn): void {
  tables.turns.put([work, turn.number], { ...turn, draft: undefined, gaps: [] });
  tables.transcripts.remove([work, turn.session, turn.number]);
  // The effect itself stays, since a post of unknown outcome must still be looked for.
  for (const effect of tables.effects.list([work, turn.input]).filter((one) => one.turn === turn.number)) {
    tables.effects.put([work, turn.input, effect.key], { ...effect, payload: new Labelled('', effect.payload.labels) });
  }
}

function recordWithdrawal(tables: Tables, work: string, input: string, reason: string, at: number): void {
  const key = `${input}#${reason}`;
  tables.receipts.put([work, input, key], { key, input, at, outcome: 'withdrawn', reason });
}

function textOf({ text }: SpokenInput): string | undefined {
  return new Gate(text.labels).admit(text);
}
