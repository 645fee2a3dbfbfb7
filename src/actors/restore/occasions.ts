// What a post was for, named so that a store which never recorded the post gives it the same name. An input's own ID
// will not do: where no message brings the input, that ID depends on what else its Work had heard by then.
import { Gate } from '../../access/gate.js';
import type { FollowUpInput, GoalInput, Input, SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { restoreOf, SKEW_MS } from '../../persistence/upkeep-records.js';
import { nextAfter } from '../../schedule.js';
import { digest } from '../../text.js';
import type { Job } from '../job.js';
import { endOf, endsToldBy } from './cancellations.js';

export type Pending = Exclude<Input, { kind: 'deleted' }>;

/** A `stop` that is obeyed again makes context of messages that had been answered before it. */
export function isMessage(input: Input): input is SpokenInput {
  return 'text' in input && input.kind !== 'private';
}

const DAY_MS = 86_400_000;
/** A card is for one set of deciders, and no message has as many. */
const MOST_CARDS = 20;

/** Posts that tell of something which lives on in the store: a job, a card or a follow-up. */
const PROMISES = /#(?:job|card\d+|sent-r\d+|follow-up-\w+)$/;

/** The first posts of an answer. A post from before format 5 has no tags, and nor has a closed card. */
const FIRST_POSTS = `001 routed which job separate report tasks still-open unmade1 card1 card2 card3 closed ended memory
  follow-ups objection notice digest-1 digest-note failed gave-up`.split(/\s+/);

/** Names the receipt of an input whose answer was found. */
export const FOUND = 'found';

/** It is not the last post of its answer. */
export const more = (occasion: string) => `${occasion} more`;
export const promise = (occasion: string) => `${occasion} promise`;

/** On the card itself, from before its writes leave. */
export const approvalOf = (card: string) => `${card} approved`;
/** On the post that tells what came of it. */
export const closingOf = (card: string) => `${card} closed`;

/** The keys that its cards can have. */
export function cardsOf({ id }: Pending): string[] {
  return Array.from({ length: MOST_CARDS }, (_, index) => `${id}#card${index + 1}`);
}

/** The names, beside its key, by which the effect under way can be found after a restore. */
export function tagsOf(store: ReadTables, { work, input: id, context: { effects } }: Job): string[] {
  const input = store.inputs.require([work, id]);
  if (input.kind === 'deleted') return [];
  const ends = endsToldBy(store, store.effects.require([work, id, effects[0] ?? '']));
  // A notice about a message, such as that it must wait, is no answer to it.
  if (input.kind === 'handled') return ends;
  const own = occasionsOf(store, work, input);
  const [first] = own;
  if (first === undefined) return [];
  const isPromise = input.kind !== 'goal' && ends.length === 0 && PROMISES.test(effects[0] ?? '');
  return [...(effects.length > 1 ? [more(first)] : []), ...(isPromise ? [promise(first)] : []), ...own, ...ends];
}

export function occasionsOf(store: ReadTables, work: string, input: Pending): string[] {
  switch (input.kind) {
    case 'private':
      return [`${input.id} private`];
    case 'correction':
      return input.answers.map((answer) => `${answer.input} corrected`);
    case 'review':
      return store.proposals.listIntact([work, input.proposal]).map(({ card }) => closingOf(card.key));
    case 'goal':
      return [input.report === 'question' ? `${input.goal} question` : endOf(input.goal)];
    case 'follow_up':
      return [`${input.followUp} ${firingOf(store, input)}`];
    default:
      return [input.id];
  }
}

/** A post by any of these names shows that the input has been dealt with. */
export function namesOf(store: ReadTables, work: string, input: Pending): string[] {
  const text = 'text' in input ? new Gate(input.text.labels).admit(input.text) : undefined;
  // The same words can be a command in one store and talk in another, as "cancel" is once its job is lost.
  const posts = text === undefined ? FIRST_POSTS : [...FIRST_POSTS, `command-${digest(text)}`];
  const keys = posts.map((name) => `${input.id}#${name}`);
  return [...occasionsOf(store, work, input), ...keys, ...(input.kind === 'goal' ? [endOf(input.goal)] : [])];
}

/** Since when it may have been dealt with by a store that is lost. Nothing, if it began after the last restore. */
export function doubtedSince(store: ReadTables, work: string, input: Pending): number | undefined {
  const restore = restoreOf(store);
  if (!restore) return undefined;
  const since = beganAt(store, work, input);
  // A message's time is by the service's clock. One whose event came live is new whatever that says.
  const margin = 'missed' in input && input.missed ? SKEW_MS : 0;
  return since < restore.at + margin ? since : undefined;
}

function beganAt(store: ReadTables, work: string, input: Pending): number {
  switch (input.kind) {
    case 'correction':
      return Math.min(...input.answers.map(({ at }) => at));
    case 'review':
      return store.proposals.require([work, input.proposal]).at;
    case 'goal':
      return lastDirectedAt(store, work, input);
    case 'follow_up': {
      const { trigger, at } = store.followUps.require([input.followUp]);
      return trigger.type === 'time' ? input.dueAt : at;
    }
    case 'handled':
      // A cap's notice is one for the whole day, whenever it comes to be due.
      return input.reason === 'held' ? input.at - DAY_MS : input.at;
    default:
      return input.at;
  }
}

function lastDirectedAt({ goals, inputs }: ReadTables, work: string, { goal: id }: GoalInput): number {
  const goal = goals.require([id]);
  const said = [...goal.inputs, ...goal.answers].flatMap((one) => inputs.listIntact([work, one]));
  return Math.max(0, ...said.map((input) => ('at' in input ? input.at : 0)));
}

/** A late firing stands for all that were missed, so it is named after the latest of them. */
function firingOf({ followUps }: ReadTables, { followUp, dueAt, at }: FollowUpInput): number | 'once' {
  const trigger = followUps.getIntact([followUp])?.trigger;
  if (trigger?.type !== 'time' || !trigger.every) return 'once';
  for (let last = dueAt; ;) {
    const next = nextAfter(trigger, last) ?? Infinity;
    if (next > at) return last;
    last = next;
  }
}
