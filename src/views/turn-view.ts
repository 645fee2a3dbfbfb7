import type { Reader } from '../access/audience.js';
import { evidenceId } from '../access/gate.js';
import { isListEvidence } from '../actors/actions/list-evidence.js';
import type { Passage } from '../actors/sources.js';
import { ThreadworkError } from '../errors.js';
import type { Name } from '../persistence/history-records.js';
import type { Entry, Session, Turn } from '../persistence/session-records.js';
import type { Cost } from '../persistence/spend-records.js';
import type { Viewer } from './viewer.js';

/** A public channel can have thousands. */
const READERS_NAMED = 30;

export interface TurnView extends Pick<Turn, 'number' | 'outcome' | 'session'> {
  author: Name;
  audience: { readers: (Name & Pick<Reader, 'standing'>)[]; more: number; open: boolean; shared: boolean };
  clearance: string[];
  cost?: Cost;
  /**
   * Where text is shown, `passage` is read from the source now, and is absent if it has changed since.
   * A List has `readAt` instead: it is a snapshot from that turn, and is not read again.
   */
  evidence: { source: string; revision: string; labels: string[]; passage?: Passage; readAt?: number }[];
  /** Where text is shown: what this turn added to the model's session, word for word. */
  transcript?: { role: Entry['role']; text: string }[];
}

/** What one turn could read, and what it did read. */
export async function viewTurn(viewer: Viewer, work: string, number: number): Promise<TurnView> {
  const { store } = viewer;
  const turn = store.turns.get([work, number]);
  if (!turn) throw new ThreadworkError('not_found', 'There is no such turn.');
  const session = store.sessions.require([work, turn.session]);
  const transcript = viewer.reveal(store.transcripts.get([work, turn.session, number]));
  const passages = await passagesBehind(viewer, turn, session);
  const { readers, open, shared } = turn.audience;
  const named = readers
    .slice(0, READERS_NAMED)
    .map(({ account, standing }) => ({ ...viewer.name('person', account), standing }));
  return {
    number,
    outcome: turn.outcome,
    session: turn.session,
    author: viewer.name('person', turn.author),
    audience: { readers: named, more: readers.length - named.length, open, shared },
    clearance: viewer.labels(session.clearance),
    cost: store.charges.listIntact([work, number])[0]?.cost,
    evidence: turn.evidence.map((item) => ({
      ...item,
      labels: viewer.labels(item.labels),
      passage: passages.get(evidenceId(item)),
      readAt: isListEvidence(item) ? turn.at : undefined,
    })),
    transcript: transcript?.map((entry) => ({ role: entry.role, text: wordsOf(entry) })),
  };
}

async function passagesBehind(viewer: Viewer, { evidence }: Turn, { clearance }: Session) {
  const passages = new Map<string, Passage | undefined>();
  for (const source of new Set(evidence.flatMap((item) => (isListEvidence(item) ? [] : item.source)))) {
    for (const passage of (await viewer.parts.text?.read(clearance, source)) ?? []) {
      if (passage.origin) passages.set(evidenceId(passage.origin), viewer.reveal(passage));
    }
  }
  return passages;
}

function wordsOf(entry: Entry): string {
  if (entry.role === 'tool') return entry.results.map(({ text }) => text).join('\n\n');
  const calls = entry.role === 'assistant' ? entry.calls : [];
  return [entry.text, ...calls.map(({ name, input }) => `${name}(${JSON.stringify(input)})`)]
    .filter(Boolean)
    .join('\n');
}
