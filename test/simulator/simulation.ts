import { serve } from '../../src/app.js';
import { hasCode } from '../../src/errors.js';
import { ROOMS } from '../../src/sandbox/sample-team.js';
import { Workspace } from '../../src/sandbox/workspace.js';
import { indiscreetModel, POLICY, SOURCES } from './cast.js';
import { Disk, type CommitFate } from './disk.js';
import { Network } from './network.js';
import { People } from './people.js';
import { Referee } from './referee.js';
import { Life, Timeline } from './timeline.js';

const ACTIONS = 14;
const MINUTE = 60_000;
/** Nothing answers at this address, and nothing dials it: the transport and the link are the simulator's. */
const ACCESS = { botToken: 'xoxb-simulated', appToken: 'xapp-simulated', apiUrl: 'http://127.0.0.1:1/' };

export interface Options {
  /** No other fault, and one kill at this commit. */
  killAt?: { commit: number; fate: CommitFate };
}

/**
 * The whole runtime, from Bolt's receiver to the store's schemas, with only its disk, network, model and clock
 * replaced. A phase of faults is followed by a calm one, in which all work must finish.
 */
export class Simulation {
  readonly timeline: Timeline;
  readonly disk = new Disk();
  readonly #network: Network;
  readonly #people: People;
  readonly #referee: Referee;
  #life?: Life;
  #stop = new AbortController();
  #killRate = 0;
  #diskFullUntil = 0;
  #lastLog = '';

  constructor(
    seed: number,
    private readonly options: Options = {},
  ) {
    this.timeline = new Timeline(seed);
    const workspace = new Workspace(() => this.timeline.now);
    this.#network = new Network(this.timeline, workspace);
    this.#people = new People(this.timeline, workspace);
    this.#referee = new Referee(this.timeline, workspace, this.#people, this.disk);
    this.#network.onAck = (payload) => this.#referee.acknowledged(payload);
    this.#network.onPost = (args) => this.#referee.posting(args);
  }

  async run() {
    const { timeline } = this;
    this.#boot();
    await timeline.run(MINUTE, () => this.#network.isSteady);

    // Each seed has a weather of its own, so that rare faults meet in some and common ones do not mask them in all.
    const isStormy = !this.options.killAt;
    this.#network.faultRate = isStormy ? timeline.pick([0, 0.05, 0.15, 0.3]) : 0;
    this.#killRate = isStormy ? timeline.pick([0, 0.01, 0.04]) : 0;
    for (let action = 0; action < ACTIONS; action += 1) {
      if (isStormy && timeline.chance(0.15)) this.#disturb();
      this.#people.act();
      await timeline.run(timeline.pick([0, 20, 300, 1500, 4000, 25_000]));
    }

    timeline.note('calm');
    this.#network.faultRate = this.#killRate = 0;
    await this.#settle();
    const threads = this.#people.roots.slice(0, 2);
    const last = [
      ...threads.map((root) => this.#people.say(root.conversation, 'request', root.thread)),
      this.#people.say(ROOMS.finance, 'request'),
    ];
    await this.#settle();
    return { ...this.#referee.atEnd(last), violations: this.#referee.violations };
  }

  /** Waits until nothing has been pending for longer than any of the runtime's own delays. */
  async #settle() {
    const { timeline } = this;
    const isQuiet = () =>
      this.#network.isSteady &&
      !this.#stop.signal.aborted &&
      this.#network.undelivered.size === 0 &&
      this.disk.isEmpty('unfinished') &&
      timeline.now >= this.#diskFullUntil;
    const deadline = timeline.now + 60 * MINUTE;
    let busy = true;
    while (busy && timeline.now < deadline) {
      await timeline.run(deadline - timeline.now, isQuiet);
      const seen = this.#lastLog;
      busy = (await timeline.run(70_000, () => !isQuiet())) || this.#lastLog !== seen;
    }
    this.#referee.require(!busy, '2: the work had not finished after an hour of calm');
  }

  #disturb() {
    const { timeline } = this;
    const ms = timeline.pick([2000, MINUTE, 12 * MINUTE]);
    const disturbances = {
      kill: () => this.#kill(),
      sigterm: () => this.#stop.abort(),
      offline: () => this.#network.goOffline(ms),
      disk_full: () => (this.#diskFullUntil = timeline.now + ms),
      events_rate_limited: () => this.#network.rateLimitEvents(),
      sleep: () => {
        if (!this.#life?.awake) return;
        this.#life.sleep(ms + MINUTE);
        this.#referee.wokeAt = timeline.now + ms + MINUTE;
      },
    };
    const [name, disturb] = timeline.pick(Object.entries(disturbances));
    timeline.note(`${name} ${ms}`);
    disturb();
  }

  #fateOf(commit: number): CommitFate {
    const { timeline, options } = this;
    if (options.killAt?.commit === commit) return options.killAt.fate;
    if (timeline.now < this.#diskFullUntil) return 'disk_full';
    return timeline.chance(this.#killRate) ? timeline.pick(['killed_before', 'killed_after']) : 'written';
  }

  #kill() {
    if (!this.#life?.alive) return;
    this.#life.alive = false;
    this.timeline.note('killed');
    this.timeline.after(this.timeline.pick([200, 200, 5000, 7 * MINUTE]), () => this.#boot());
  }

  #boot() {
    const { timeline, disk } = this;
    const life = (this.#life = new Life(timeline));
    const write = (...parts) => {
      const { error } = Object(parts[0]);
      this.#lastLog = `${timeline.now} ${parts.at(-1)}`;
      timeline.note(`log: ${parts.at(-1)}`);
      this.#referee.require(!error || hasCode(error, 'store_unwritable'), `the runtime threw: ${error?.stack}`);
      this.#referee.require(!/word\d|FACT/.test(JSON.stringify(parts)), '4: the log holds text');
    };
    const { signal } = (this.#stop = new AbortController());
    timeline.note('started');
    const running = serve(
      {
        store: disk.open(
          life,
          (commit) => this.#fateOf(commit),
          () => this.#kill(),
        ),
        provider: indiscreetModel(
          timeline,
          life,
          () => this.#network.faultRate,
          (request) => this.#referee.modelRequest(request),
        ),
        transport: this.#network.transport(life),
        connect: this.#network.connect(life),
        clock: life,
        log: { info: write, warn: write, error: write },
        sources: SOURCES,
        policy: () => POLICY,
        access: ACCESS,
        assistantName: 'JR',
        concurrentTurns: 2,
        settleMs: 20_000,
        watchEveryMs: 30_000,
      },
      signal,
    );
    void running
      .catch((error) => this.#referee.require(error === signal.reason, `the runtime stopped: ${error.stack}`))
      .then(() => life.alive && this.#kill());
  }
}
