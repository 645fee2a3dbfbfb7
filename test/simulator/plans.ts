import type { Thread } from '../../src/persistence/records.js';
import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import { JOINED, newsIn, WHICH, type JobNews } from './signs.js';
import type { Timeline } from './timeline.js';

/** What a message is meant to lead to. The model mostly goes along with it. */
export interface Plan {
  verdict?: 'queue' | 'update' | 'status' | 'cancel' | 'ack';
  turn?: 'defers' | 'stalls';
  /** How many more of its worker's runs are to hang. */
  stalls?: number;
  /** How many more questions its worker is to ask. */
  questions?: number;
}

/** Each reply can draw another, so they need an end. */
const MAX_REACTIONS = 9;
/** Either side of a job's start, and well into its run. */
const DELAYS_MS = [1, 40, 800, 6000, 19_900, 22_000, 26_000];

/** People carry work from thread to thread, ask for long jobs, and act on what the assistant tells them of both. */
export class Plans {
  /** Whether this seed has any. */
  isActive = false;
  /** What they have still to do. */
  pending = 0;
  #reactions = 0;
  readonly #plans = new Map<Said, Plan>();
  readonly #requesters = new Map<string, string>();

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
  ) {}

  of(said: Said): Plan {
    return this.#plans.get(said) ?? {};
  }

  /** A last question may answer an old "which one?", and must not bring back that message's stall. */
  forget() {
    this.#plans.clear();
  }

  act() {
    const { timeline, workspace, people } = this;
    const { roots } = people;
    const room = timeline.pick([ROOMS.general, ...people.financeRooms, workspace.directWith(PEOPLE.founder)]);
    const roll = timeline.between(1, 100);
    if (roots.length === 0 || roll <= 28) return people.say(room, 'request');
    const root = timeline.pick(roots);
    if (roll <= 50) return people.say(room, 'request', undefined, { refersTo: root });
    if (roll <= 56) return this.#askAndLeave(timeline.pick(people.financeRooms));
    const said = timeline.chance(0.6)
      ? people.say(root.conversation, 'request', root.thread)
      : people.say(room, 'request');
    const start = timeline.pick<Plan>([
      { verdict: 'queue' },
      { verdict: 'queue' },
      { turn: 'defers' },
      { turn: 'stalls' },
    ]);
    const [stalls, questions] = [timeline.pick([0, 0, 0, 0, 0, 1, 9]), timeline.pick([0, 0, 1, 2])];
    this.#plans.set(said, { ...start, stalls, questions });
    return said;
  }

  /** The router is about to join this message's thread to another. */
  interrupt(said: Said) {
    const { timeline, people } = this;
    if (!this.isActive || !people.hasThread(said)) return;
    const roll = timeline.between(1, 100);
    if (roll <= 45) people.say(said.conversation, 'request', said.thread);
    else if (roll <= 65) people.reconsider(said);
    else if (roll <= 75) people.reconsider(timeline.pick(people.roots.length > 0 ? people.roots : [said]));
  }

  landed({ method, args: { channel = '', thread_ts, text = '' } }: Call) {
    if (!this.isActive || method !== 'chat.postMessage' || !thread_ts) return;
    const { timeline } = this;
    const here = { conversation: channel, thread: thread_ts };
    if (WHICH.test(text)) this.#later(here, 0.85, () => this.#sayWhich(here));
    if (text.includes('`separate`'))
      this.#later(here, text.includes(JOINED) ? 0.35 : 0.2, () => this.#sayOnly(here, 'separate', 'separate'));
    for (const { news, id } of newsIn(text)) {
      const speaker = this.people.said.findLast(({ thread, kind }) => thread === thread_ts && kind === 'request');
      if (speaker && !this.#requesters.has(id)) this.#requesters.set(id, speaker.author);
      const asked = news === 'question' ? /<@(\w+)>/.exec(text)?.[1] : undefined;
      if (asked) this.#later(here, 0.7, () => this.#sayMeaning(here, { verdict: 'ack' }, asked));
      if (timeline.chance(0.85)) this.#react(here, id, news);
    }
  }

  /** The room may then read more than the job's requester. */
  #askAndLeave(room: string) {
    const { people } = this;
    people.widen(room);
    const said = people.say(room, 'request', undefined, {
      author: this.#ifPresent({ conversation: room }, PEOPLE.crew),
    });
    this.#plans.set(said, { verdict: 'queue' });
    this.#later(said, 1, () => people.narrow(room));
    return said;
  }

  #react(here: Thread, job: string, news: JobNews) {
    const { timeline, people } = this;
    const requester = this.#requesters.get(job);
    const author = timeline.pick([requester, requester, PEOPLE.founder, undefined, undefined]);
    const mean = (verdict: Plan['verdict']) => () => this.#sayMeaning(here, { verdict }, author);
    if (['result', 'failure', 'cancelled'].includes(news)) return this.#later(here, 0.35, mean('update'));
    const command = timeline.pick(['cancel', 'cancel', `cancel job ${job}`, `cancel job ${job}`, 'status']);
    const order = () =>
      people.say(here.conversation, 'command', here.thread, { command, author: this.#ifPresent(here, author) });
    const reconsider = () =>
      people.reconsider(timeline.pick(people.said.filter(({ thread }) => thread === here.thread)));
    const move = () =>
      people.widenedAt.has(here.conversation) ? people.narrow(here.conversation) : people.widen(here.conversation);
    const reactions = [
      mean('update'),
      mean('update'),
      mean('ack'),
      mean('status'),
      mean('cancel'),
      order,
      order,
      reconsider,
      move,
      move,
    ];
    this.#later(here, 1, timeline.pick(reactions));
  }

  #sayWhich(here: Thread) {
    const choice = this.timeline.pick(['1', '1', '2', 'new', undefined, undefined]);
    if (choice) this.#sayOnly(here, 'request', choice);
    else this.people.say(here.conversation, 'reply', here.thread);
  }

  /** The runtime ignores closing punctuation, which is left to tell one such message from another. */
  #sayOnly({ conversation, thread }: Thread, kind: Said['kind'], word: string) {
    const { people } = this;
    const command = `${word}${'!'.repeat(people.said.filter((said) => said.command).length + 1)}?`;
    people.say(conversation, kind, thread, { command });
  }

  #sayMeaning(here: Thread, plan: Plan, author?: string) {
    const said = this.people.say(here.conversation, 'request', here.thread, { author: this.#ifPresent(here, author) });
    this.#plans.set(said, plan);
  }

  #ifPresent({ conversation }: Pick<Thread, 'conversation'>, account?: string) {
    return this.people.membersOf(conversation).find((member) => member === account);
  }

  #later(here: Thread, chance: number, action: () => unknown) {
    if (this.#reactions >= MAX_REACTIONS || !this.timeline.chance(chance)) return;
    this.#reactions += 1;
    this.pending += 1;
    this.timeline.after(this.timeline.pick(DELAYS_MS), () => {
      this.pending -= 1;
      if (this.people.hasThread(here)) action();
    });
  }
}
