import { followUpsIn } from '../actors/follow-ups/standing.js';
import { knownGoal } from '../actors/goals/trunk.js';
import { workOf as privateWorkOf } from '../actors/turn/private-parts.js';
import { hasCode } from '../errors.js';
import { pendingInputs } from '../machines/work-protocol.js';
import { wantsTurn, type Input, type SpokenInput } from '../persistence/input-records.js';
import { proposalEntry, writeEntry } from './changes.js';
import { followUpEntry, goalEntry } from './continuations.js';
import { Grounds } from './grounds.js';
import { timeOf, type Entry, type Handoff, type MessageEntry, type PostEntry } from './handoff.js';
import { postEntry, settledOf, type Making } from './posts.js';
import type { OwnerSight } from './sight.js';
import { isSpoken, wasStopped, type Subject } from './subject.js';

type Maker = () => Entry | undefined | Promise<Entry | undefined>;

/** A handoff as it is now. Its rows are listed before the first wait, so they are of one moment. */
export async function assemble(sight: OwnerSight, subject: Subject): Promise<Handoff> {
  const { store } = sight;
  const { id, work, threads, inputs, request } = subject;
  const waiting = new Set(store.works.listIntact([work]).flatMap(({ context }) => pendingInputs(context)));
  const messageOf = (input: SpokenInput) => messageEntry(sight, work, input, waiting.has(input.id));
  const messages = new Map(inputs.filter(isSpoken).map((input) => [input.id, messageOf(input)]));
  const said = new Map([...messages.values()].map((message) => [message.id, message.text]));
  const making: Making = { sight, work, said, grounds: new Grounds(sight) };
  const goals = threads
    .flatMap(({ conversation, thread }) => store.threadGoals.listIntact([conversation, thread]))
    .flatMap((goal) => knownGoal(store, goal) ?? []);
  const followUps = threads.flatMap((thread) => followUpsIn(store, thread));
  const makers: Maker[] = [
    ...inputs.flatMap((input) => [
      () => messages.get(input.id),
      ...effectsOf(making, input),
      ...privatePartOf(making, input),
    ]),
    ...store.proposals.listIntact([work]).map((proposal) => () => proposalEntry(making, proposal)),
    ...goals.toSorted((a, b) => a.at - b.at).map((goal) => () => goalEntry(making, goal)),
    ...followUps.map((followUp) => () => followUpEntry(making, followUp)),
  ];

  const entries: Entry[] = [];
  for (const make of makers) {
    try {
      const entry = await make();
      if (entry) entries.push(entry);
    } catch (error) {
      // A damaged row costs its own entry, and no more.
      if (!hasCode(error, 'store_unreadable')) throw error;
    }
  }
  const pending = entries.filter(isPending);
  const outcome = entries.findLast((entry): entry is PostEntry => entry.type === 'post' && entry.kind !== 'notice');
  return {
    id,
    status: statusOf(entries, pending, outcome),
    request: messageOf(request),
    authors: [...new Map([...messages.values()].map(({ by }) => [by.id, by])).values()],
    outcome: outcome && wasPosted(outcome) ? outcome.id : undefined,
    pending,
    entries: [...entries, ...making.grounds.passages.values()],
  };
}

function messageEntry(sight: OwnerSight, work: string, input: SpokenInput, isWaiting: boolean): MessageEntry {
  const { id, at, author, revision, destination } = input;
  const isStopped = wasStopped(sight, work, input);
  const files = sight.admit(input.files)?.map(({ name }) => name);
  // A first version's revision is its own time, in microseconds.
  const writtenAt = Math.floor(revision / 1000);
  return {
    type: 'message',
    id,
    at: timeOf(at),
    by: sight.person(author),
    where: sight.rooms.get(destination.conversation) ?? '',
    link: sight.link(destination.conversation, id.replace(/@.*/, ''), destination.thread),
    toAssistant: wantsTurn(input) || isStopped,
    state: isStopped ? 'stopped' : isWaiting ? 'waiting' : undefined,
    editedAt: writtenAt > at + 1 ? timeOf(writtenAt) : undefined,
    files: files?.length ? files : undefined,
    text: sight.plain(sight.admit(input.text) ?? ''),
  };
}

function effectsOf(making: Making, input: Input): Maker[] {
  return settledOf(making.sight, making.work, input.id).map(
    (parts) => () => (parts[0].effect.write ? writeEntry(making, parts[0]) : postEntry(making, input, parts)),
  );
}

/** What the owner was told by DM because the room could not be. It is stored as a Work of its own. */
function privatePartOf(making: Making, input: Input): Maker[] {
  if (!isSpoken(input) || input.author !== making.sight.owner) return [];
  const work = privateWorkOf(input.id);
  return making.sight.store.inputs
    .listIntact([work])
    .filter(({ kind }) => kind === 'private' || kind === 'correction')
    .flatMap((own) => effectsOf({ ...making, work }, own));
}

function isPending(entry: Entry): entry is Handoff['pending'][number] {
  if (entry.type === 'proposal') return entry.state === 'open';
  if (entry.type === 'goal') return entry.state === 'in_progress' || entry.state === 'waiting_for_answer';
  return entry.type === 'follow_up' && (entry.state === 'waiting' || entry.state === 'due');
}

function wasPosted({ delivery }: PostEntry): boolean {
  return delivery === 'sent' || delivery === 'partial';
}

function statusOf(entries: Entry[], pending: Handoff['pending'], last: PostEntry | undefined): Handoff['status'] {
  if (pending.some(({ state }) => state === 'open' || state === 'waiting_for_answer')) return 'awaiting_decision';
  const isWaiting = entries.some((entry) => entry.type === 'message' && entry.state === 'waiting');
  if (isWaiting || pending.some(({ type }) => type === 'goal')) return 'in_progress';
  if (!last || !wasPosted(last) || last.kind === 'failure') return 'unanswered';
  return last.outdated || last.corrections ? 'outdated' : 'answered';
}
