// Which answer a message corrects, and what that answer was made from. A model may give a hint, and picks nothing.
import { Gate, type Evidence } from '../../access/gate.js';
import { conversationLabel, type Clearance } from '../../access/labels.js';
import type { Effect } from '../../persistence/effect-records.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { isSameThread } from '../../persistence/links.js';
import type { Objection } from '../../persistence/repair-records.js';
import type { Turn } from '../../persistence/session-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { postedParts } from '../delivery/effects.js';
import { askedBy } from '../turn/inputs.js';

/** How many of the latest answers can be meant. */
const ANSWERS_REACH = 20;

export interface WrongAnswer extends Pick<Objection, 'asks' | 'answer'> {
  /** What its session had been shown by then, and under which clearance. */
  seen: Evidence[];
  clearance: Clearance;
  cited: string[];
}

interface Posted {
  turn: Turn;
  parts: Effect[];
}

/** The one that holds the quoted words, or else the latest: of this thread, if it has any. None that the room may not read. */
export function wrongAnswerFor(
  store: ReadTables,
  work: string,
  message: SpokenInput,
  clearance: Clearance,
  quoted = '',
): WrongAnswer | undefined {
  const gate = new Gate(clearance);
  const wordsOf = ({ parts }: Posted) => lettersOf(gate.admitAll(parts.map(({ payload }) => payload)).join(''));
  const all = answersIn(store, work, clearance);
  // One that was drafted while the message waited its turn cannot be the one that its author saw.
  const before = all.filter(({ turn }) => turn.at <= message.at);
  const answers = (before.length > 0 ? before : all).filter(({ turn }) => turn.input !== message.id);
  const hint = lettersOf(quoted);
  const quoting = answers.filter((one) => hint !== '' && wordsOf(one).includes(hint));
  // A repair often repeats what it replaces: "at 15:00, not at 16:00".
  const repairedBy = ({ input }: Turn) => store.objections.get([work, input])?.answer.input;
  const meant =
    quoting.find(({ turn }) => !quoting.some((other) => other.turn.input === repairedBy(turn))) ??
    answers.find(({ parts }) => parts.some(({ destination }) => isSameThread(destination, message.destination))) ??
    answers.find((one) => wordsOf(one) !== '');
  if (!meant || meant.parts.some(({ payload }) => gate.admit(payload) === undefined)) return undefined;

  const { number, input, session, restsOn, cited = [] } = meant.turn;
  const made = store.sessions.require([work, session]);
  return {
    answer: { input, turn: number },
    asks: asksOf(store, work, input),
    seen: made.evidence.slice(0, restsOn),
    clearance: made.clearance,
    cited,
  };
}

/** The input whose answer began a run of repairs. */
export function firstWrong(store: ReadTables, work: string, input: string): string {
  const earlier = store.objections.get([work, input])?.answer.input;
  return earlier !== undefined && earlier < input ? firstWrong(store, work, earlier) : input;
}

/** It is on record as correcting a turn's answer, so it needs a turn too, and is no business of a background job. */
export function needsRepair(store: ReadTables, work: string, input: string): boolean {
  const objection = store.objections.get([work, input]);
  return objection !== undefined && store.inputs.get([work, objection.answer.input])?.kind !== 'goal';
}

/** The parts of an input's answer that this turn drafted, and that were posted. */
export function partsOf(store: ReadTables, work: string, { input, turn }: Objection['answer']): Effect[] {
  return postedParts(store, work, input).filter((part) => part.turn === turn);
}

/** Newest first. A room that may not be read takes up no place. */
function answersIn(store: ReadTables, work: string, clearance: Clearance): Posted[] {
  const answers: Posted[] = [];
  for (const [, number] of store.turns.keys([work], { newestFirst: true })) {
    const turn = store.turns.require([work, Number(number)]);
    if (!clearance.includes(conversationLabel(turn.audience.conversation))) continue;
    const parts = partsOf(store, work, { input: turn.input, turn: turn.number });
    if (parts.length > 0 && answers.push({ turn, parts }) === ANSWERS_REACH) break;
  }
  return answers;
}

function asksOf(store: ReadTables, work: string, answered: string): Objection['asks'] {
  // A repaired answer is still an answer to the first question.
  const earlier = store.objections.get([work, answered]);
  if (earlier) return earlier.asks;
  return idsAsked(store, work, answered).flatMap((id) => {
    const ask = store.inputs.get([work, id]);
    return ask && 'text' in ask ? [{ id, author: ask.author }] : [];
  });
}

function idsAsked(store: ReadTables, work: string, answered: string): string[] {
  const input = store.inputs.require([work, answered]);
  if (wantsTurn(input)) return askedBy(store, work, input).map(({ id }) => id);
  if (input.kind === 'goal') return store.goals.get([input.goal])?.inputs.slice(0, 1) ?? [];
  if (input.kind === 'follow_up') return [store.followUps.require([input.followUp]).request];
  if (input.kind !== 'correction') return [answered];
  return [...new Set(input.answers.flatMap(({ about }) => about.map(({ id }) => id)))];
}

/** A post is in the channel's markup, and a quotation of it is not. */
function lettersOf(text: string): string {
  return text.toLowerCase().replace(/&(?:amp|lt|gt);|[^\p{L}\p{N}]/gu, '');
}
