import { evidenceId, type Evidence } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import { isListEvidence } from '../actors/actions/list-evidence.js';
import { termsOf } from '../language/terms.js';
import type { Check } from '../persistence/history-records.js';
import type { Turn } from '../persistence/session-records.js';
import { digest } from '../text.js';
import type { Citation, PassageEntry } from './handoff.js';
import type { OwnerSight } from './sight.js';

/** Of a source that has changed, this many passages are given beside those that were cited and still stand. */
const NEAREST = 6;

type AudienceCheck = Extract<Check, { type: 'audience' }>;

/** What a turn's words rested on, and whether all of that still holds. */
export interface Footing {
  turn: Turn;
  clearance: Clearance;
  evidence: Evidence[];
  isIntact: boolean;
}

/** Checks one handoff's texts against the sources as they are now, and gathers the passages that it cites. */
export class Grounds {
  readonly passages = new Map<string, PassageEntry>();
  readonly #sessions = new Map<string, Promise<{ clearance: Clearance; evidence: Evidence[]; intact: number }>>();
  readonly #sources = new Map<string, Promise<PassageEntry[]>>();
  readonly #checks = new Map<string, Map<string, AudienceCheck | undefined>>();

  constructor(private readonly sight: OwnerSight) {}

  async footingOf(work: string, number: number): Promise<Footing> {
    const turn = this.sight.store.turns.require([work, number]);
    const { clearance, evidence, intact } = await once(this.#sessions, `${work} ${turn.session}`, async () => {
      const session = this.sight.store.sessions.require([work, turn.session]);
      const shared = this.sight.within(session.clearance);
      return { ...session, clearance: shared, intact: await this.sight.sources.countIntact(shared, session.evidence) };
    });
    return { turn, clearance, evidence: evidence.slice(0, turn.restsOn), isIntact: turn.restsOn <= intact };
  }

  /** Whether what a model wrote in this turn may still be shown. With no turn, no model wrote anything. */
  async stands(work: string, number: number | undefined): Promise<boolean> {
    if (number === undefined) return true;
    const { turn, isIntact } = await this.footingOf(work, number);
    return isIntact && !turn.stale && !turn.erased;
  }

  /** For what the application wrote. Passages need the clearance that they were cut for, and a List needs none. */
  async holds(evidence: readonly Evidence[], cutFor = this.sight.clearance): Promise<boolean> {
    return (await this.sight.sources.countIntact(this.sight.within(cutFor), evidence)) === evidence.length;
  }

  /** The last look at a post's room before it left. One that was found later was checked a few steps before its receipt. */
  checkOf(work: string, key: string): AudienceCheck | undefined {
    return once(this.#checks, work, () => {
      const checks = new Map<string, AudienceCheck | undefined>();
      let last: AudienceCheck | undefined;
      for (const step of this.sight.store.steps.listIntact([work])) {
        last = step.checks.findLast((check) => check.type === 'audience') ?? last;
        for (const receipt of step.receipts) checks.set(receipt, last);
        // A check that failed says nothing of the next post, which may have needed none.
        if (last?.changed && (step.receipts.length > 0 || step.event === 'scope_changed' || step.event === 'drafted'))
          last = undefined;
      }
      return checks;
    }).get(key);
  }

  /** A source that is now forbidden is left out, as one that is missing is. */
  async citationsOf({ turn, clearance, evidence }: Footing, posted: string, asked: string): Promise<Citation[]> {
    // An older turn does not say what it cited, but its post ends with the names.
    const isCited = ({ source }: Evidence) => turn.cited?.includes(source) ?? posted.includes(source);
    const citations: Citation[] = [];
    for (const source of new Set(evidence.filter(isCited).map((item) => item.source))) {
      const cited = evidence.filter((item) => item.source === source);
      if (cited.some(isListEvidence)) {
        if (await this.holds(cited)) citations.push({ source, url: cited.at(-1)?.url, passages: [] });
        continue;
      }
      const present = await this.#read(clearance, source);
      const ids = new Set(cited.map(passageId));
      const standing = present.filter(({ id }) => ids.has(id));
      const changed = ids.size > new Set(standing.map(({ id }) => id)).size || undefined;
      const others = changed ? present.filter(({ id }) => !ids.has(id)) : [];
      const given = new Set([...standing, ...nearest(others, asked)]);
      const passages = present.filter((passage) => given.has(passage));
      for (const passage of passages) this.passages.set(passage.id, passage);
      if (passages.length > 0)
        citations.push({ source, url: passages[0]?.url, changed, passages: passages.map(({ id }) => id) });
    }
    return citations;
  }

  #read(clearance: Clearance, source: string): Promise<PassageEntry[]> {
    return once(this.#sources, `${clearance.join()} ${source}`, async () =>
      (await this.sight.sources.read(clearance, source)).flatMap((item): PassageEntry[] => {
        const [passage, { origin }] = [this.sight.admit(item), item];
        if (!passage || !origin || passage.unreadable) return [];
        const { heading, note, text } = passage;
        return [{ type: 'passage', id: passageId(origin), ...origin, heading, note, text }];
      }),
    );
  }
}

/** By the request's words and this source alone, so that a change to another source cannot revise the handoff. */
function nearest(passages: readonly PassageEntry[], asked: string): PassageEntry[] {
  const wanted = new Set(termsOf(asked));
  const shared = ({ heading, text }: PassageEntry) =>
    new Set(termsOf(`${heading}\n${text}`).filter((term) => wanted.has(term))).size;
  return passages
    .map((passage) => ({ passage, score: shared(passage) }))
    .toSorted((a, b) => b.score - a.score)
    .slice(0, NEAREST)
    .map(({ passage }) => passage);
}

function passageId(origin: Omit<Evidence, 'labels'>): string {
  return `passage:${digest(evidenceId(origin)).slice(0, 12)}`;
}

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
