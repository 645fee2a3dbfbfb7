import { isAside } from '../actors/intake/asides.js';
import { routeOf } from '../actors/personal/conversation.js';
import { isAtRest, pendingInputs, type WorkSnapshot } from '../machines/work-protocol.js';
import { PATIENCE_MS } from '../machines/work.js';
import { NO_SUMMARY, roomsOf, withInput } from '../persistence/catalogue.js';
import type { Name, Summary } from '../persistence/history-records.js';
import { wantsTurn } from '../persistence/input-records.js';
import { ATTENTION, HELD, PLACES, PURPOSES, type AttentionReason } from '../wording/views.js';
import { goalRowOf, goalsOf, type GoalGlance, type GoalRow } from './goal-row.js';
import { holdOnWork } from './held.js';
import { ifReadable, type Viewer } from './viewer.js';

/** A request that went unanswered needs attention for as long as its Work counts as open. */
export const TROUBLE_MS = 72 * 3_600_000;
const SUBJECT_CHARS = 200;
/** A thread can open with many messages that were only read. */
const SUBJECT_REACH = 20;

/** What sorting and filtering need. */
export interface Glance {
  id: string;
  state: WorkSnapshot['value'] | 'damaged';
  pending: number;
  attention?: AttentionReason;
  /** The pause or the cap that it waits for, in words. */
  held?: string;
  summary: Summary;
  goals: GoalGlance[];
  /** The Work that a merged one's thread went to. */
  mergedInto?: string;
}

export interface WorkRow
  extends
    Pick<Glance, 'id' | 'state' | 'pending' | 'held' | 'mergedInto'>,
    Pick<Summary, 'thread' | 'askedAt' | 'steps'> {
  kind: 'thread' | 'notice' | 'chore';
  /** What a Work that nobody spoke in is for. */
  purpose?: string;
  attention?: { reason: AttentionReason; summary: string };
  /** Its channels, in words. */
  place: string;
  /** Where it was last asked, and everywhere that it has been. */
  conversation?: Name;
  conversations: Name[];
  goals: GoalRow[];
  people: Name[];
  /** The start of its latest request, where text is shown. */
  subject?: string;
}

export function glanceAt(viewer: Viewer, id: string): Glance {
  const { store, parts } = viewer;
  const summary = ifReadable(() => store.summaries.get([id]) ?? NO_SUMMARY);
  const stored = ifReadable(() => ({ snapshot: store.works.get([id]) }));
  const goals = goalsOf(store, id);
  if (!summary || !stored)
    return { id, state: 'damaged', pending: 0, attention: 'damaged', goals, summary: summary ?? NO_SUMMARY };
  // A thread that has held nothing but commands has no snapshot.
  const { snapshot } = stored;
  if (!snapshot) {
    const inputs = store.inputs.listIntact([id], { newestFirst: true, limit: SUBJECT_REACH });
    return { id, state: 'idle', pending: 0, goals, summary: inputs.reduce(withInput, summary) };
  }
  const { value: state, context } = snapshot;
  if (state === 'merged') return { id, state, pending: 0, summary, goals, mergedInto: context.into };
  const pending = pendingInputs(context);
  const hold = state === 'queued' ? holdOnWork(viewer, id, pending) : undefined;
  const attention =
    !hold && isStalled(snapshot, summary, parts.now())
      ? 'stalled'
      : attentionFor(snapshot, summary, goals, parts.now());
  return { id, state, pending: pending.length, attention, held: hold && HELD[hold], summary, goals };
}

export function rowOf(viewer: Viewer, glance: Glance): WorkRow {
  const { id, state, pending, attention, held, summary, goals, mergedInto } = glance;
  const { askedAt, steps, people } = summary;
  const [first] = askedAt === 0 ? viewer.store.inputs.listIntact([id], { limit: 1 }) : [];
  const kind = first?.kind === 'chore' ? 'chore' : isAside(id) ? 'notice' : 'thread';
  // Nobody has asked anything in an offer's Work, so only its input says where it goes.
  const offer = first?.kind === 'chore' && first.chore === 'offer' ? first.destination : undefined;
  const { conversation, thread } = offer && 'thread' in offer ? offer : summary;
  const conversations = Object.keys(roomsOf(summary)).map((room) => viewer.name('conversation', room));
  // All of the owner's own channels are one conversation, so a Work there is known by its thread.
  const route = conversation !== undefined && thread !== undefined ? routeOf({ conversation, thread }) : undefined;
  const rooms = conversations.map(({ name }) => name).join(', ');
  return {
    id,
    kind,
    purpose: first?.kind === 'chore' ? PURPOSES[first.chore] : kind === 'notice' ? PURPOSES.notice : undefined,
    state,
    pending,
    attention: attention && { reason: attention, summary: ATTENTION[attention] },
    held,
    place: route ? PLACES[route] : kind === 'chore' ? PLACES.background : rooms || PLACES.direct,
    conversation: conversation === undefined ? undefined : viewer.name('conversation', conversation),
    conversations,
    mergedInto,
    goals: goals.map((goal) => goalRowOf(viewer, goal)),
    thread,
    people: Object.keys(people).map((account) => viewer.name('person', account)),
    askedAt: first?.kind === 'chore' ? first.at : askedAt,
    steps,
    subject: viewer.parts.text && subjectOf(viewer, id),
  };
}

function isStalled({ value, context }: WorkSnapshot, { steppedAt }: Summary, now: number): boolean {
  return !isAtRest(value) && now - steppedAt > PATIENCE_MS + (context.waiting?.waitMs ?? 0);
}

function attentionFor(
  { value, context }: WorkSnapshot,
  { trouble }: Summary,
  goals: readonly GoalGlance[],
  now: number,
): AttentionReason | undefined {
  if (value === 'uncertain_delivery') return 'uncertain';
  if (context.waiting || context.waits > 0) return 'retrying';
  if (goals.some(({ state }) => state === 'damaged')) return 'goal_damaged';
  if (goals.some(({ state, closedAt = now }) => state === 'failed' && now - closedAt < TROUBLE_MS))
    return 'goal_failed';
  return trouble && now - trouble.at < TROUBLE_MS ? trouble.what : undefined;
}

function subjectOf(viewer: Viewer, work: string): string | undefined {
  const latest = viewer.store.inputs.listIntact([work], { newestFirst: true, limit: SUBJECT_REACH });
  const request = latest.find((input) => input.kind === 'private' || (wantsTurn(input) && !input.separated));
  return request && 'text' in request
    ? viewer.message(request.text, request.destination)?.slice(0, SUBJECT_CHARS)
    : undefined;
}
