// How items come to be in the outbox: a goal reports, or an answer does not arrive.
import { Gate } from '../../access/gate.js';
import { unlessDamaged } from '../../errors.js';
import { pendingInputs } from '../../machines/work-protocol.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { GoalInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import { PushRoute, type Item, type Send } from '../../persistence/personal-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { isReportWanted } from '../goals/trunk.js';
import { isSaid } from '../turn/inputs.js';
import { routeOf } from './conversation.js';
import { routeNamedIn } from './naming.js';
import { inputOfKey } from './offers.js';
import { enqueue } from './outbox.js';

/** A notice that stands for an answer. The others only say what is about to happen. */
const IN_PLACE_OF_ANSWER = /#(?:failed|gave-up)$/;

/** The reports that wait behind something else in their thread, such as a text that cannot go out. */
export function reportsInQueues(store: ReadTables, conversation: string): GoalInput[] {
  return PushRoute.options
    .flatMap((route) => store.links.listIntact([conversation, route]))
    .filter(({ work }) => store.unfinished.has([work]))
    .flatMap(({ work }) =>
      store.works
        .listIntact([work])
        .flatMap(({ context }) => pendingInputs(context))
        .flatMap((id) => store.inputs.listIntact([work, id])),
    )
    .filter((input) => input.kind === 'goal')
    .filter((input) => isReportWanted(store, input) && !isQueued(store, conversation, input));
}

function isQueued({ outbox }: ReadTables, conversation: string, { goal, attempt }: GoalInput): boolean {
  return outbox.listIntact([conversation, goal]).some(({ report }) => report?.attempt === attempt);
}

export function queueReport(tables: Tables, conversation: string, input: GoalInput, at: number): void {
  if (isQueued(tables, conversation, input)) return;
  const { goal, attempt, report: kind, destination: origin } = input;
  const { inputs, requester, at: openedAt } = tables.goals.require([goal]);
  const { work } = linkOf(tables, origin);
  const asked = inputs
    .flatMap((id) => tables.inputs.listIntact([work, id]))
    .filter(isSaid)
    .filter(({ author }) => author === requester);
  // A job is under way from the message that began it, or that reopened it once its end had been heard.
  const ended = tables.outbox
    .listIntact([conversation, goal])
    .findLast((item) => item.state === 'heard' && item.kind !== 'question' && item.kind !== 'unchanged');
  const askedAt = asked.find((one) => !ended || one.at >= ended.at)?.at ?? ended?.askedAt ?? openedAt;
  const named = asked
    .flatMap(({ text, at: namedAt }) => {
      const route = routeNamedIn(new Gate(text.labels).admit(text) ?? '');
      return route ? [{ route, at: namedAt }] : [];
    })
    .at(-1);
  const draft = kind === 'result' || kind === 'question' ? draftOf(tables, goal, attempt) : undefined;
  enqueue(tables, conversation, { subject: goal, kind, at, draft, report: { goal, attempt }, origin, askedAt, named });
}

/** An offer's failure is its item's to find. Any other post's is found by its key, which begins with its input's ID. */
export function queueFailed(tables: Tables, { key, thread }: Send, at: number): void {
  const link = tables.links.getIntact([thread.conversation, thread.thread]);
  const [effect] = link ? tables.effects.listIntact([link.work, inputOfKey(key), key]) : [];
  if (link && effect) unlessDamaged(() => queueUndelivered(tables, link.work, effect, at));
}

export function queueUndelivered(tables: Tables, work: string, effect: Effect, at: number): void {
  const { key, input: subject, destination: origin, askedAt, turn } = effect;
  if (!('thread' in origin) || (turn === undefined && !IN_PLACE_OF_ANSWER.test(key))) return;
  const { conversation } = origin;
  // The notice that an answer could not be sent must not replace or follow that answer.
  if (turn === undefined && tables.outbox.keys([conversation, subject], { limit: 1 }).length > 0) return;
  const keys = tables.effects.list([work, subject]).flatMap((part) => (part.turn === turn ? [part.key] : []));
  // Someone who hung up before the answer began is called back. Someone who hung up on it is not.
  const hasBegun = keys.some((part) => tables.sends.has([part]));
  const offers = hasBegun || routeOf(origin) !== 'phone' ? [{ work, thread: origin, keys, at, isOver: true }] : [];
  const content =
    turn === undefined
      ? ({ kind: 'unanswered' } as const)
      : ({ kind: 'answer', draft: draftOf(tables, work, turn) } as const);
  enqueue(tables, conversation, { ...content, subject, at, origin, askedAt, offers });
}

function draftOf({ turns }: ReadTables, owner: string, turn: number): Item['draft'] {
  // With no words to be read it is void, and the courier sees to that.
  const draft = turns.getIntact([owner, turn])?.draft;
  return { owner, turn, digest: digest((draft && new Gate(draft.labels).admit(draft)) ?? '') };
}
