import { isAside } from '../actors/asides.js';
import { isAtRest, pendingInputs, type WorkSnapshot } from '../machines/work-protocol.js';
import { PATIENCE_MS } from '../machines/work.js';
import { NO_SUMMARY, withInput } from '../persistence/catalogue.js';
import type { Name, Summary } from '../persistence/history-records.js';
import { ATTENTION, type AttentionReason } from '../wording/views.js';
import { ifReadable, type Viewer } from './viewer.js';

/** A request that went unanswered needs attention for as long as its Work counts as open. */
export const TROUBLE_MS = 72 * 3_600_000;
const SUBJECT_CHARS = 200;
/** A thread can open with many messages that were only read. */
const SUBJECT_REACH = 20;

/** What sorting and filtering need, at the cost of two rows. */
export interface Glance {
  id: string;
  state: WorkSnapshot['value'] | 'damaged';
  pending: number;
  attention?: AttentionReason;
  summary: Summary;
}

export interface WorkRow
  extends Pick<Glance, 'id' | 'state' | 'pending'>, Pick<Summary, 'thread' | 'askedAt' | 'steps'> {
  kind: 'thread' | 'notice';
  attention?: { reason: AttentionReason; summary: string };
  conversation?: Name;
  people: Name[];
  /** The start of its latest request, where text is shown. */
  subject?: string;
}

export function glanceAt({ store, parts }: Viewer, id: string): Glance {
  const summary = ifReadable(() => store.summaries.get([id]) ?? NO_SUMMARY);
  const stored = ifReadable(() => ({ snapshot: store.works.get([id]) }));
  if (!summary || !stored)
    return { id, state: 'damaged', pending: 0, attention: 'damaged', summary: summary ?? NO_SUMMARY };
  // A thread that has held nothing but commands has no snapshot.
  const { snapshot } = stored;
  if (!snapshot) {
    const inputs = store.inputs.listIntact([id], { newestFirst: true, limit: SUBJECT_REACH });
    return { id, state: 'idle', pending: 0, summary: inputs.reduce(withInput, summary) };
  }
  const attention = attentionFor(snapshot, summary, parts.now());
  return { id, state: snapshot.value, pending: pendingInputs(snapshot.context).length, attention, summary };
}

export function rowOf(viewer: Viewer, { id, state, pending, attention, summary }: Glance): WorkRow {
  const { conversation, thread, askedAt, steps, people } = summary;
  return {
    id,
    kind: isAside(id) ? 'notice' : 'thread',
    state,
    pending,
    attention: attention && { reason: attention, summary: ATTENTION[attention] },
    conversation: conversation === undefined ? undefined : viewer.name('conversation', conversation),
    thread,
    people: Object.keys(people).map((account) => viewer.name('person', account)),
    askedAt,
    steps,
    subject: viewer.parts.text && subjectOf(viewer, id),
  };
}

function attentionFor({ value, context }: WorkSnapshot, summary: Summary, now: number): AttentionReason | undefined {
  const { steppedAt, trouble } = summary;
  if (!isAtRest(value) && now - steppedAt > PATIENCE_MS + (context.waiting?.waitMs ?? 0)) return 'stalled';
  if (value === 'uncertain_delivery') return 'uncertain';
  if (context.waiting || context.waits > 0) return 'retrying';
  return trouble && now - trouble.at < TROUBLE_MS ? trouble.what : undefined;
}

function subjectOf(viewer: Viewer, work: string): string | undefined {
  const latest = viewer.store.inputs.listIntact([work], { newestFirst: true, limit: SUBJECT_REACH });
  const request = latest.find(({ kind }) => kind === 'request' || kind === 'reply' || kind === 'private');
  return request && 'text' in request ? viewer.message(request.text)?.slice(0, SUBJECT_CHARS) : undefined;
}
