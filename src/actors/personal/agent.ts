import { unlessDamaged } from '../../errors.js';
import { isSameThread } from '../../persistence/links.js';
import { ROUTES, type Route, type Send } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { Store, Tables } from '../../persistence/store.js';
import { PERSONAL } from '../../wording/personal.js';
import type { Incoming } from '../channel.js';
import type { Crew } from '../crew.js';
import type { Asides } from '../intake/asides.js';
import type { Runner } from '../job.js';
import { queueFailed } from './arrivals.js';
import { basisOf, conversationOf, routeOf, threadOn } from './conversation.js';
import { Courier } from './courier.js';
import { leaveDamaged } from './damage.js';
import type { Host, Line } from './line.js';
import { changeReach, reachIn, unheardIn } from './outbox.js';
import { overhearing } from './overhearing.js';
import { Sends } from './sends.js';
import { stationOf, switchedOff, type Station, type StationParts } from './station.js';
import { transcriptOf } from './transcript.js';

export interface Lines {
  name: string;
  lines: Partial<Record<Route, (host: Host) => Line>>;
}

type AgentParts = StationParts & { store: Store; personal?: Lines };

/** The owner's own agent: a station for each channel, and one outbox. Its Works share the team's supervisor and store. */
export class PersonalAgent {
  readonly #stations = new Map<Route, Station>();
  readonly #lines: Line[] = [];
  readonly #courier?: Courier;
  /** Its Works that have something pending, each with its thread. */
  readonly #busy = new Map<string, Thread>();
  /** Those of the web chat that a hold has met, until their messages have been dropped. */
  readonly #dropping = new Set<string>();
  readonly #watchers = new Set<() => void>();

  constructor(private readonly parts: AgentParts) {
    const { personal, store, clock, log, policy } = parts;
    if (!personal && [store.reach, store.outbox].every((table) => table.keys([], { limit: 1 }).length === 0)) return;
    const routes = ROUTES.filter((route) => personal?.lines[route]);
    const name = personal?.name ?? PERSONAL.unnamed;
    const onFailed = (tables: Tables, send: Send) => queueFailed(tables, send, clock.now());
    const sends = new Sends({ store, clock, log, onFailed, onChange: () => this.#changed() });
    for (const route of ROUTES) {
      const line = (personal?.lines[route] ?? switchedOff)(this.#hostFor(route, { name, sends }));
      this.#lines.push(line);
      this.#stations.set(route, stationOf({ ...parts, assistantName: name }, route, line, routes));
    }
    this.#courier = new Courier({
      ...parts,
      routes,
      telephone: this.#lines.find((line) => line.telephone)?.telephone,
      outletAt: (thread) => ({ ...this.#stationAt(thread), thread, owner: this.#owner }),
      say: (id, thread, markdown) =>
        this.#stationAt(thread).asides.tell(`${conversationOf(policy())}/${id}`, 'outbox', this.#owner, thread, {
          markdown,
        }),
      onLooked: () => this.#tellWatchers(),
    });
  }

  start(): void {
    for (const line of this.#lines) line.start?.();
    this.#courier?.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#courier?.stop(), ...this.#lines.map(async (line) => line.stop?.())]);
  }

  /** Once the supervisor has stopped too. */
  async stopped(): Promise<void> {
    await Promise.all([...this.#stations.values()].map(({ presence }) => presence.stop()));
  }

  /** Nothing, for a Work that is the team's. */
  crewOfWork(work: string): Crew | undefined {
    const thread = this.#busy.get(work);
    return thread && this.#stationAt(thread);
  }

  crewOfGoal(goal: string): Crew | undefined {
    const route = this.#courier && routeOf(this.parts.store.goals.require([goal]).thread);
    return route && this.#stations.get(route);
  }

  /** Told of each commit of every Work, before its order starts. Returns whether it is one of the agent's. */
  observe(work: string, pending: readonly string[]): boolean {
    if (!this.#courier) return false;
    const thread = this.#busy.get(work) ?? this.#threadOf(work, pending[0]);
    if (!thread) {
      // The owner's job in Slack may have reported, or lost a message.
      if (this.parts.store.unheard.keys([], { limit: 1 }).length > 0 && pending.length === 0) this.#courier.wake();
      return false;
    }
    if (pending.length > 0) this.#busy.set(work, thread);
    else this.#busy.delete(work);
    this.#stationAt(thread).presence.observe(work, this.parts.holds.isHeld(work) ? [] : pending);
    this.#changed();
    return true;
  }

  /** Its thread, if it is one of the agent's, is told and goes on in a new Work. Never rejects. */
  async setAside(work: string): Promise<void> {
    const { store, log } = this.parts;
    const thread = store.threads.listIntact([work]).find(routeOf);
    if (!thread) return;
    const leave = (tables: Tables) => leaveDamaged(tables, work, thread);
    await this.#stationAt(thread)
      .asides.tell(`${work}/thread`, 'set_aside', this.#owner, thread, { markdown: PERSONAL.setAside }, leave)
      .catch((error: unknown) => log.error({ work, error }, 'A Work that was set aside could not be replaced'));
  }

  /** A pause or a cap keeps this Work or goal from its turn. The web chat keeps nothing for later. */
  held(work: string): void {
    const thread = this.#busy.get(work);
    if (thread) this.#stationAt(thread).presence.observe(work, []);
    if (thread && routeOf(thread) === 'web') void this.#drop(work, thread);
    this.#tellWatchers();
  }

  /** The notice of a hold, in the agent's own words and once in each thread. Nothing, for a place that is the team's. */
  tell(...[id, reason, author, destination]: Parameters<Asides['tell']>): Promise<void> | undefined {
    if (!this.#courier || !('thread' in destination) || !routeOf(destination)) return undefined;
    // The run that the hold has met ends with its reason.
    if (routeOf(destination) === 'web') return Promise.resolve();
    const markdown = `${this.#hold() ?? ''} ${PERSONAL.kept}`.trim();
    return this.#stationAt(destination).asides.tell(`${id}/${destination.thread}`, reason, author, destination, {
      markdown,
    });
  }

  /** A message of the owner's in Slack clears the backoff too. */
  async noticed(incoming: Incoming): Promise<void> {
    const { store, policy } = this.parts;
    if (!this.#courier) return;
    if (incoming.type !== 'posted') return this.#courier.wake();
    const conversation = conversationOf(policy());
    if (incoming.message.author !== this.#owner || reachIn(store, conversation).misses === 0) return;
    await store.commit((tables) => changeReach(tables, conversation, () => ({ misses: 0, notBefore: 0 })));
    this.#courier.wake();
  }

  overhearing(run: Runner): Runner {
    return this.parts.personal ? overhearing(this.parts, run) : run;
  }

  get #owner(): string {
    return this.parts.policy().owner.account ?? '';
  }

  #hostFor(route: Route, shared: Pick<Host, 'name' | 'sends'>): Host {
    const { store, clock, log, channel, policy } = this.parts;
    const thread = (name?: string) => threadOn(policy(), route, name);
    return {
      ...shared,
      store,
      clock,
      log,
      thread,
      basis: basisOf(route, channel, policy),
      accept: (said) =>
        this.#stationAt(thread())
          .inbox.accept(said)
          .finally(() => this.#changed()),
      isBusy: (place) => this.#isBusy(place),
      transcript: (place, only) =>
        transcriptOf(this.parts, { ...this.#stationAt(place), thread: place, owner: this.#owner }, only),
      hold: () => this.#hold(),
      changed: () => this.#changed(),
      watch: (watcher) => (this.#watchers.add(watcher), () => this.#watchers.delete(watcher)),
    };
  }

  async #drop(work: string, thread: Thread): Promise<void> {
    this.#dropping.add(work);
    // The supervisor logs a failure and restores the Work, which the hold then meets again.
    await this.#stationAt(thread)
      .inbox.dropHeld(work)
      .catch(() => {});
    this.#dropping.delete(work);
    this.#tellWatchers();
  }

  #stationAt(thread: Thread): Station {
    const route = routeOf(thread);
    const station = route && this.#stations.get(route);
    if (!station) throw new Error("That thread is not on one of the owner's channels");
    return station;
  }

  /** A Work's inputs are all in one of the owner's threads, or none is. */
  #threadOf(work: string, pending = ''): Thread | undefined {
    const input = unlessDamaged(() => this.parts.store.inputs.get([work, pending]));
    const destination = input && 'destination' in input ? input.destination : undefined;
    return destination && 'thread' in destination && routeOf(destination) ? destination : undefined;
  }

  #isBusy(thread: Thread): boolean {
    const { store, holds } = this.parts;
    const isMoving = (work: string) => !holds.isHeld(work) || this.#dropping.has(work);
    // Unlocking a call asks for all that is unheard, as `results` does, though only the courier's next look shows it.
    const mayBeOffered = routeOf(thread) === 'phone' && this.#courier?.isBehind;
    return (
      [...this.#busy].some(([work, own]) => isSameThread(own, thread) && isMoving(work)) ||
      unheardIn(store, thread.conversation).some(
        ({ wantedIn }) => mayBeOffered || (wantedIn && isSameThread(wantedIn, thread)),
      )
    );
  }

  #hold(): string | undefined {
    const hold = this.parts.holds.onPerson(this.#owner);
    return hold && PERSONAL.held[hold.why];
  }

  #changed(): void {
    this.#courier?.wake();
    this.#tellWatchers();
  }

  #tellWatchers(): void {
    for (const watcher of this.#watchers) watcher();
  }
}
