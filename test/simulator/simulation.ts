import { DEFAULT_PACE } from '../../src/actors/turn/progress.js';
import { serve, STEADY_MS } from '../../src/app.js';
import { hasCode } from '../../src/errors.js';
import { restoreOf } from '../../src/persistence/upkeep-records.js';
import { ROOMS } from '../../src/sandbox/sample-team.js';
import { Workspace } from '../../src/sandbox/workspace.js';
import { CARD_LIFE_MS, LATE_MS } from './authority.js';
import { Backup } from './backup.js';
import { POLICY, SOURCES } from './cast.js';
import { Disk, type CommitFate } from './disk.js';
import { Hands } from './hands.js';
import { Ledger } from './ledger.js';
import { LISTS } from './lists.js';
import { indiscreetModel } from './model.js';
import { Network } from './network.js';
import { Pause } from './pause.js';
import { People } from './people.js';
import { Plans } from './plans.js';
import { Referees } from './referees.js';
import { Life, Timeline } from './timeline.js';
import { venue } from './venue.js';
import { Verdict } from './verdict.js';
import { Wishes } from './wishes.js';

const ACTIONS = 14;
/** An actor is restored on purpose when its partner's commit fails, or when `separate` overtakes its report. */
const RESTARTS = ['A joint change failed', 'The thread of a goal has moved'];
const MINUTE = 60_000;
/** Nothing answers at this address, and nothing dials it: the transport and the link are the simulator's. */
const ACCESS = { botToken: 'xoxb-simulated', appToken: 'xapp-simulated', apiUrl: 'http://127.0.0.1:1/' };

export interface Options {
  /** No other fault, and one kill at this commit. */
  killAt?: { commit: number; fate: CommitFate };
  /** The share of acts that ask for a change. By default the seed picks it. */
  taskShare?: number;
  /** The share that start threads and jobs, in a seed with no changes. */
  planShare?: number;
  acts?: number;
  /** A backup is taken, and later restored. */
  restore?: boolean;
  /** The owner pauses, and later resumes. */
  pause?: boolean;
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
  readonly #workspace: Workspace;
  readonly #wishes: Wishes;
  readonly #ledger: Ledger;
  readonly #hands: Hands;
  readonly #verdict: Verdict;
  readonly #plans: Plans;
  readonly #referees: Referees;
  #backup?: Backup;
  #life?: Life;
  #stop = new AbortController();
  #killRate = 0;
  #diskFullUntil = 0;
  #lastLog = '';

  constructor(
    seed: number,
    private readonly options: Options = {},
  ) {
    const timeline = (this.timeline = new Timeline(seed));
    const workspace = (this.#workspace = new Workspace(() => timeline.now));
    const network = (this.#network = new Network(timeline, workspace));
    const people = (this.#people = new People(timeline, workspace));
    const wishes = (this.#wishes = new Wishes(timeline, workspace, people));
    const ledger = (this.#ledger = new Ledger(timeline, workspace, wishes));
    const verdict = (this.#verdict = new Verdict(timeline));
    this.#hands = new Hands(timeline, workspace, people, ledger);
    this.#plans = new Plans(timeline, workspace, people);
    this.#referees = new Referees(timeline, workspace, people, wishes, ledger, this.disk, verdict);

    // A kill seldom falls by chance between a write and its answer, or just after a press.
    const mayKill = () =>
      timeline.chance(this.#killRate * 4) && timeline.after(timeline.between(1, 40), () => this.#kill());
    ledger.on('write', mayKill);
    this.#hands.onPress = mayKill;
    this.disk.onCommit = (puts) => {
      this.#referees.committed(puts);
      this.#backup?.committed();
    };
    network.onPress = (payload) => ledger.pressed(payload);
    network.onLanding = (call, body) => {
      ledger.landed(call, body);
      if (!body.ok) return;
      this.#referees.jobs.landed(call);
      this.#plans.landed(call);
    };
    network.onAck = (payload) => {
      this.#referees.messages.acknowledged(payload);
      ledger.acknowledged(payload);
    };
    network.onCall = (call) => {
      this.#referees.leaving(call);
      ledger.leaving(call);
    };
  }

  async run() {
    const { timeline } = this;
    this.#boot();
    // What is said before the first start is not for the assistant, and a kill may put that start off.
    await timeline.run(10 * MINUTE, () => this.#network.isSteady);

    // Each seed has a weather of its own, so that rare faults meet in some and common ones do not mask them in all.
    const isStormy = !this.options.killAt;
    this.#network.faultRate = isStormy ? timeline.pick([0, 0.05, 0.15, 0.3]) : 0;
    this.#network.changeFaultRate = isStormy ? timeline.pick([0.1, 0.4, 0.7]) : 0;
    this.#killRate = isStormy ? timeline.pick([0, 0.01, 0.04]) : 0;
    const taskShare = this.options.taskShare ?? timeline.pick([0, 0.3, 0.6]);
    const planShare = taskShare > 0 ? 0 : (this.options.planShare ?? timeline.pick([0, 0.5, 0.5, 0.7, 0.7]));
    this.#plans.isActive = planShare > 0;
    const { acts = ACTIONS } = this.options;
    // Only a run that asks for these throws dice for them, so every other seed stays as it is.
    const pause = this.options.pause ? new Pause(timeline, this.#workspace, this.#people, acts) : undefined;
    if (this.options.restore) this.#backup = new Backup(timeline, this.disk, () => this.#kill(), acts, this.#referees);
    for (let action = 0; action < acts; action += 1) {
      this.#backup?.beforeAct(action);
      if (pause) await pause.beforeAct(action);
      if (isStormy && timeline.chance(0.15)) this.#disturb();
      if (planShare > 0 && timeline.chance(planShare)) this.#plans.act();
      else if (!timeline.chance(taskShare)) this.#people.act();
      else if (isStormy && timeline.chance(0.02)) await this.#askWhileDown();
      else this.#wishes.act();
      await timeline.run(timeline.pick([0, 20, 300, 1500, 4000, 25_000]));
    }
    this.#backup?.beforeAct(acts);
    if (pause) await pause.beforeAct(acts);
    // A write or a job's result is several steps from its request, and should still meet the faults.
    if (this.#wishes.changes.length > 0 || planShare > 0) await timeline.run(MINUTE);
    this.#backup?.restore();

    timeline.note('calm');
    this.#network.faultRate = this.#network.changeFaultRate = this.#killRate = 0;
    await this.#settle();
    this.#plans.isActive = false;
    await this.#outliveQuestions();
    this.#plans.forget();
    const threads = this.#people.roots.slice(0, 2);
    const last = [
      ...threads.map((root) => this.#people.say(root.conversation, 'request', root.thread)),
      this.#people.say(ROOMS.finance, 'request'),
    ];
    await this.#settle();
    await this.#outliveCards();
    return { ...this.#referees.atEnd(last), violations: this.#verdict.violations, reached: this.#verdict.reached };
  }

  async #askWhileDown() {
    this.#kill(LATE_MS + MINUTE);
    this.#wishes.act();
    await this.timeline.run(LATE_MS);
  }

  /** A job that still waited for an answer would take one of the last questions for it. */
  async #outliveQuestions() {
    if (this.disk.isEmpty('open_goals')) return;
    await this.#passThreeDays();
    await this.#settle();
  }

  /** People press the cards that are left as soon as they can. */
  async #outliveCards() {
    if (this.disk.isEmpty('proposals')) return;
    const open = this.#ledger.cards.filter(({ closing }) => !closing);
    await this.#passThreeDays();
    for (const card of open) this.#hands.press(card);
    await this.#settle();
  }

  /** Asleep or switched off. */
  async #passThreeDays() {
    const { timeline } = this;
    if (timeline.chance(0.5)) this.#sleep(CARD_LIFE_MS);
    else this.#kill(CARD_LIFE_MS);
    await timeline.run(CARD_LIFE_MS);
    await timeline.run(MINUTE, () => this.#network.isSteady);
  }

  /** Waits until nothing has been pending for longer than any of the runtime's own delays. */
  async #settle() {
    const { timeline } = this;
    const isQuiet = () =>
      this.#network.isSteady &&
      !this.#stop.signal.aborted &&
      this.#network.undelivered.size === 0 &&
      this.#hands.pending + this.#plans.pending === 0 &&
      this.disk.isAtRest(timeline.now) &&
      timeline.now >= this.#diskFullUntil;
    const deadline = timeline.now + 60 * MINUTE;
    let busy = true;
    while (busy && timeline.now < deadline) {
      await timeline.run(deadline - timeline.now, isQuiet);
      const seen = this.#lastLog;
      busy = (await timeline.run(70_000, () => !isQuiet())) || this.#lastLog !== seen;
    }
    this.#verdict.require(!busy, '2: the work had not finished after an hour of calm');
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
      sleep: () => this.#sleep(ms + MINUTE),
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

  #sleep(ms: number) {
    if (!this.#life?.awake) return;
    this.#life.sleep(ms);
    this.#verdict.sleeps.push({ from: this.timeline.now, to: this.timeline.now + ms });
  }

  #kill(downMs?: number) {
    if (!this.#life?.alive) return;
    this.#life.alive = false;
    this.timeline.note('killed');
    this.timeline.after(downMs ?? this.timeline.pick([200, 200, 5000, 7 * MINUTE]), () => this.#boot());
  }

  #boot() {
    const { timeline, disk } = this;
    const life = (this.#life = new Life(timeline));
    const write = (...parts) => {
      const { error } = Object(parts[0]);
      this.#lastLog = `${timeline.now} ${parts.at(-1)}`;
      timeline.note(`log: ${parts.at(-1)}`);
      const isExpected =
        [error, error?.cause].some((one) => hasCode(one, 'store_unwritable')) || RESTARTS.includes(error?.message);
      this.#verdict.require(!error || isExpected, `the runtime threw: ${error?.stack}`);
      this.#verdict.require(!/word\d|FACT|echo\d|change\d/.test(JSON.stringify(parts)), '4: the log holds text');
    };
    const ifRecorded = (then: () => void) =>
      life.after(1000, () => this.#diskFullUntil < timeline.now - 1000 && then());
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
          {
            timeline,
            workspace: this.#workspace,
            people: this.#people,
            wishes: this.#wishes,
            faultRate: () => this.#network.faultRate,
            plans: this.#plans,
            count: (path) => this.#verdict.count(path),
            onRequest: (request, step) =>
              this.#referees.modelStep(request, () => life.alive && !step.aborted, ifRecorded),
            onChoice: (by, question, said) => this.#referees.choiceRequest(by, question, said),
            onRouted: (said, choice) => this.#referees.routes.routed(said, choice),
            onConfirmation: (question, said) => this.#referees.confirmationRequest(question, said),
            onConfirmed: (said) => this.#ledger.confirmed.add(said),
          },
          life,
        ),
        ...venue(this.#network, life),
        lists: () => LISTS,
        transport: this.#network.transport(life),
        connect: this.#network.connect(life),
        clock: life,
        log: { info: write, warn: write, error: write },
        sources: SOURCES,
        policy: () => POLICY,
        access: ACCESS,
        assistantName: 'JR',
        concurrentTurns: 2,
        concurrentGoals: 2,
        pace: { ...DEFAULT_PACE, amendMs: 20_000 },
        steadyMs: STEADY_MS,
        settleMs: 20_000,
        watchEveryMs: 30_000,
      },
      signal,
    );
    // The first start of a restored store must record its time, and says so if it cannot (docs/backups.md).
    const isRefused = (error) => hasCode(error, 'store_unwritable') && restoreOf(disk.tables)?.isUnused;
    void running
      .catch((error) =>
        this.#verdict.require(error === signal.reason || isRefused(error), `the runtime stopped: ${error.stack}`),
      )
      .then(() => life.alive && this.#kill());
  }
}
