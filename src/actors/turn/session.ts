import { evidenceId, Gate, type Evidence } from '../../access/gate.js';
import { barsBankDetails, sameLabels, type Clearance } from '../../access/labels.js';
import type { Entry, Retirement, Session } from '../../persistence/session-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { stillHolds } from '../scope/scope.js';
import { hasBankLine } from '../scope/screening.js';
import type { Sources } from '../sources.js';

/** About 100,000 tokens. A session past this is retired before a model has to refuse it. */
const MAX_SESSION_CHARS = 400_000;
/** How much of the thread a new session starts with. */
const RECAP_CHARS = 60_000;
/** An image is resent with every request, so each counts for a tenth of a session. */
const IMAGE = ' '.repeat(MAX_SESSION_CHARS / 10);

interface Wanted {
  work: string;
  conversation: string;
  clearance: Clearance;
  frame: string;
}

type Noted = Partial<Pick<Session, 'inputs' | 'evidence' | 'after' | 'hasBankDetails'>>;

/** A session as one turn holds it. Nothing is stored until `save`, so a turn that dies leaves no trace in it. */
export class OpenSession {
  /** Everything that the model is sent in this turn has passed through it. */
  readonly gate: Gate;
  readonly entries: Entry[] = [];
  /** The inputs that it has been told in this turn. */
  readonly heard: string[] = [];
  #row: Session;
  readonly #inputs: Set<string>;
  /** The passages behind its earlier turns and answers, by their IDs. */
  readonly #behind: Map<string, Evidence>;
  #stored = 0;

  private constructor(
    private readonly work: string,
    row: Session,
    /** How many characters of the thread it may be told in this turn. */
    readonly recapChars: number,
    /** Why the session before it could not be resumed. */
    readonly retires?: Retirement,
    private readonly previous?: number,
  ) {
    this.#row = row;
    this.#inputs = new Set(row.inputs);
    this.#behind = new Map(row.evidence.map((item) => [evidenceId(item), item]));
    this.gate = new Gate(row.clearance);
  }

  /** Resumes the conversation's session if all that it has seen is unchanged and permitted, and else starts a new one. */
  static async open(store: ReadTables, sources: Sources, wanted: Wanted): Promise<OpenSession> {
    const { work, ...identity } = wanted;
    const last = lastSession(store, work, wanted.conversation);
    const obstacle = last && (last.retired ?? (await obstacleToResuming(last, wanted, sources)));
    if (last && !obstacle) {
      const session = new OpenSession(work, last, RECAP_CHARS);
      session.entries.push(...session.gate.admitAll(store.transcripts.list([work, last.number])).flat());
      session.#stored = session.entries.length;
      return session;
    }
    const row = emptyRow({ ...identity, number: (store.sessions.last([work])?.number ?? 0) + 1 });
    const recapChars = last && obstacle === 'too_long' ? Math.min(RECAP_CHARS, last.size / 4) : RECAP_CHARS;
    return new OpenSession(work, row, recapChars, obstacle, last?.number);
  }

  /** One that has heard nothing, and is never saved: for telling a side decision what was said. */
  static blank(work: string, conversation: string, clearance: Clearance): OpenSession {
    return new OpenSession(work, emptyRow({ conversation, clearance, frame: '', number: 0 }), RECAP_CHARS);
  }

  get number(): number {
    return this.#row.number;
  }

  /** Every passage behind it so far. */
  get evidence(): Evidence[] {
    return distinct([...this.#behind.values(), ...this.gate.evidence]);
  }

  /** Whether an earlier turn showed it this passage. One that only stands behind an earlier answer was not shown. */
  wasShown(passage: Omit<Evidence, 'labels'>): boolean {
    return this.#row.shown.includes(evidenceId(passage));
  }

  /** Whether it has seen this input, or has moved past it. */
  isPast(input: string): boolean {
    return this.isBeyond(input) || this.#inputs.has(input);
  }

  /** Whether its recap was cut off at this input or a later one. */
  isBeyond(input: string): boolean {
    return input <= this.#row.after;
  }

  /** Notes inputs that it is being told, the passages behind earlier answers, and where its recap was cut off. */
  note({ inputs = [], evidence = [], after, hasBankDetails }: Noted): void {
    const row = this.#row;
    this.heard.push(...inputs);
    for (const input of inputs) this.#inputs.add(input);
    for (const item of evidence) this.#behind.set(evidenceId(item), item);
    this.#row = {
      ...row,
      after: after ?? row.after,
      ...(hasBankDetails && { hasBankDetails }),
    };
  }

  save(tables: Tables, turn: number, retired?: Retirement): void {
    if (this.retires && this.previous) retireSession(tables, this.work, this.previous, this.retires);
    const added = this.entries.slice(this.#stored);
    // What was made where they are barred must stay fit to be sent there.
    if (!barsBankDetails(this.gate.clearance) && !this.#row.hasBankDetails)
      this.note({ hasBankDetails: added.flatMap(givenIn).some((text) => hasBankLine(text.split('\n'))) });
    const size =
      this.#row.size + JSON.stringify(added, (key, value: unknown) => (key === 'base64' ? IMAGE : value)).length;
    const shown = [...new Set([...this.#row.shown, ...this.gate.evidence.map(evidenceId)])];
    tables.sessions.put([this.work, this.number], {
      ...this.#row,
      inputs: [...this.#inputs],
      evidence: this.evidence,
      shown,
      size,
      retired,
    });
    if (retired !== 'for_one_request') tables.transcripts.put([this.work, this.number, turn], this.gate.derive(added));
  }
}

/** The first reason given stands. */
export function retireSession({ sessions }: Tables, work: string, number: number, reason: Retirement): void {
  const session = sessions.get([work, number]);
  if (session && !session.retired) sessions.put([work, number], { ...session, retired: reason });
}

function givenIn(entry: Entry): string[] {
  if (entry.role === 'tool') return entry.results.map(({ text }) => text);
  return entry.role === 'user' ? [entry.text] : [];
}

function lastSession({ sessions }: ReadTables, work: string, conversation: string): Session | undefined {
  for (const [, number] of sessions.keys([work], { newestFirst: true })) {
    const session = sessions.require([work, Number(number)]);
    if (session.conversation === conversation && !session.goal) return session;
  }
  return undefined;
}

function emptyRow(identity: Pick<Session, 'number' | 'conversation' | 'clearance' | 'frame'>): Session {
  return { ...identity, inputs: [], after: '', evidence: [], shown: [], size: 0 };
}

async function obstacleToResuming(session: Session, wanted: Wanted, sources: Sources): Promise<Retirement | undefined> {
  const { clearance, evidence } = session;
  if (!sameLabels(clearance, wanted.clearance)) return 'scope_changed';
  if (session.frame !== wanted.frame) return 'prompt_changed';
  if (session.size > MAX_SESSION_CHARS) return 'too_long';
  return (await stillHolds(sources, clearance, evidence)) ? undefined : 'scope_changed';
}

function distinct(evidence: readonly Evidence[]): Evidence[] {
  return [...new Map(evidence.map((item) => [evidenceId(item), item])).values()];
}
