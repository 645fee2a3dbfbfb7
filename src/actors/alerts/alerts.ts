import { pause } from '../../clock.js';
import type { AlertKind } from '../../persistence/operations-records.js';
import type { Writes } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { ALERTS } from '../../wording/operations.js';
import type { Feature, FeatureParts } from '../feature.js';
import { Asides, isAside } from '../intake/asides.js';
import { DOUBT_KEPT_MS } from './doubts.js';
import { advance, episodeOf } from './episodes.js';
import { survey, type Stuck } from './survey.js';

/** What the alerts are told of the world outside the store. */
export interface Watched {
  /** How long a trouble must be seen before it is told of, and how long a step is retried before it is one. */
  patience: () => { alertMs: number; stuckMs: number };
  /** Set while the configuration cannot be loaded. */
  broken: () => { line?: number } | undefined;
  withheld: () => Promise<readonly { name: string }[]>;
  /** Whether a DM could be sent now. One that waited for the link would tell of what its return has mended. */
  isOnline: () => boolean;
}

interface AlertParts
  extends Watched, Pick<FeatureParts, 'store' | 'supervisor' | 'channel' | 'clock' | 'log' | 'policy'> {
  /** It waits on purpose, for the end of a pause or a cap. */
  isHeld: (id: string) => boolean;
}

interface Finding {
  /** What is in trouble at this moment. */
  marks: readonly string[];
  /** What has not cleared, if that is more. */
  present?: readonly string[];
  /** Fixed wording and counts, since a notice is labelled public. */
  words: (fresh: ReadonlySet<string>) => string;
}

const LOOKS_BEFORE_AN_ALERT = 4;

/** Looks for trouble on a timer, with no call to Slack, and tells the owner by DM. */
export class Alerts implements Feature {
  readonly #stopping = new AbortController();
  readonly #asides: Asides;
  /** How many looks ago each mark was first seen. Time asleep or stopped therefore never counts. */
  readonly #ages = new Map<AlertKind, Map<string, number>>();
  #telling = Promise.resolve();

  constructor(private readonly parts: AlertParts) {
    this.#asides = new Asides(parts);
  }

  /** The sources have a timer of their own, since a look at them visits every file, and may take long or hang. */
  start(): void {
    void this.#every(1, () => this.checkRuntime());
    void this.#every(LOOKS_BEFORE_AN_ALERT, () => this.checkSources());
  }

  /** It waits for a commit, and not for a large library that is still being read. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#telling;
  }

  /** One look. Never rejects. */
  async checkRuntime(): Promise<void> {
    const fault = this.parts.broken();
    const marks = fault ? ['broken'] : [];
    await this.#step(() => this.#note('configuration', { marks, words: () => ALERTS.broken(fault) }));
    await this.#step(() => this.#note('stuck', this.#stuck(fault !== undefined)));
    await this.#step(() => this.#forgetOldDoubts());
  }

  /** One look, which stands for a whole alert's time. Never rejects. */
  async checkSources(): Promise<void> {
    const files = await this.parts.withheld().catch((error: unknown) => this.#report(error));
    if (!files) return;
    const [marks, words] = [files.map(({ name }) => digest(name)), () => ALERTS.withheld(files.length)];
    await this.#step(() => this.#note('withheld', { marks, words }, LOOKS_BEFORE_AN_ALERT));
  }

  async #every(looks: number, check: () => Promise<void>): Promise<void> {
    const { clock, patience } = this.parts;
    const { signal } = this.#stopping;
    for (;;) {
      await pause(clock, (patience().alertMs * looks) / LOOKS_BEFORE_AN_ALERT, signal);
      if (signal.aborted) return;
      await check();
    }
  }

  /** One at a time, so that a stop can wait for them all. */
  #step(action: () => Promise<void>): Promise<void> {
    return (this.#telling = this.#telling
      .then(() => (this.#stopping.signal.aborted ? undefined : action()))
      .catch((error: unknown) => this.#report(error)));
  }

  #report(error: unknown): void {
    if (!this.#stopping.signal.aborted) this.parts.log.error({ error }, "The owner's alerts could not be checked");
  }

  #stuck(isConfigurationBroken: boolean): Finding {
    const { store, supervisor, clock, patience, isHeld, isOnline } = this.parts;
    const now = clock.now();
    const found = survey({ store, now, ...patience() });
    // What waits for the configuration, the link or a hold is afterwards given its full time to go on.
    const isExcused = ({ id }: Stuck) => isConfigurationBroken || !isOnline() || isHeld(id);
    for (const { mark } of found.stuck.filter(isExcused)) this.#ages.get('stuck')?.delete(mark);
    const hasOwnDm = ({ id, reason }: Stuck) => reason === 'damaged' || supervisor.isSetAside(id) || this.#isAlert(id);
    const stuck = found.stuck.filter((one) => !isExcused(one) && !hasOwnDm(one));
    return {
      marks: stuck.map(({ mark }) => mark),
      present: found.marks,
      words: (fresh) => ALERTS.stuck(stuck.filter(({ mark }) => fresh.has(mark))),
    };
  }

  #isAlert(work: string): boolean {
    const [input] = isAside(work) ? this.parts.store.inputs.listIntact([work]) : [];
    return input?.kind === 'handled' && input.reason === 'alert';
  }

  async #note(kind: AlertKind, { marks, present = marks, words }: Finding, looks = 1): Promise<void> {
    const { store, clock, log, policy, isOnline } = this.parts;
    const [now, owner, lasting] = [clock.now(), policy().owner.account, new Set(present)];
    const ages = new Map(marks.map((mark) => [mark, 0]));
    for (const [mark, age] of this.#ages.get(kind) ?? []) if (lasting.has(mark)) ages.set(mark, age + looks);
    this.#ages.set(kind, ages);

    const before = episodeOf(store, kind);
    const told = new Set(before?.told);
    const isRipe = marks.some((mark) => !told.has(mark) && (ages.get(mark) ?? 0) >= LOOKS_BEFORE_AN_ALERT);
    // Those that came a little later go in the same DM.
    const ripe = isRipe && owner && isOnline() ? marks.filter((mark) => ages.get(mark) !== 0) : [];
    const isBrewing = marks.some((mark) => !told.has(mark));
    const { episode, fresh } = advance(before, { present: lasting, ripe, isBrewing }, now);
    const writes: Writes = ({ episodes }) => (episode ? episodes.put([kind], episode) : episodes.remove([kind]));
    if (fresh.length === 0 || !owner) return episode === before ? undefined : store.commit(writes);

    const notice = { markdown: words(new Set(fresh)) };
    await this.#asides.tell(`alert/${kind}/${now}`, 'alert', owner, { person: owner }, notice, writes);
    log.warn({ about: kind, count: fresh.length }, 'The owner is being alerted');
  }

  async #forgetOldDoubts(): Promise<void> {
    const { store, clock } = this.parts;
    const old = store.doubts
      .listIntact([])
      .filter(({ stage, since }) => stage === 'ended' && clock.now() - since >= DOUBT_KEPT_MS);
    if (old.length > 0) await store.commit(({ doubts }) => old.forEach(({ work, id }) => doubts.remove([work, id])));
  }
}
