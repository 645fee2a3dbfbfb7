import type { Thread } from '../../src/persistence/records.js';
import { addSampleTeam, PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../../src/sandbox/workspace.js';
import { FINANCE } from './cast.js';
import { addLists } from './lists.js';
import type { Timeline } from './timeline.js';

export interface Said {
  number: number;
  conversation: string;
  thread: string;
  ts: string;
  author: string;
  /** `reply` may get a reply, `chatter` must not, and all others must. */
  kind: 'request' | 'command' | 'task_command' | 'separate' | 'reply' | 'chatter' | 'forbidden_dm';
  /** Words that must be the whole message, and so have no room for a mark. */
  command?: string;
  /** The message that it links to. */
  refersTo?: Said;
  at: number;
  version: number;
  changedAt: number;
  deleted?: boolean;
  /** Each `stop` said after it by someone who may stop it. */
  stops: string[];
}

export const idOf = ({ ts, conversation }: Said) => `${ts}@${conversation}`;
export const isDirect = ({ conversation }: Pick<Said, 'conversation'>) => conversation.startsWith('D');

const OTHER_APP = 'U0OTHERAPP';

/** What the team does, and the truth about it that the checks go by. */
export class People {
  readonly said: Said[] = [];
  /** When someone who may not read finance first joined each finance room. */
  readonly widenedAt = new Map<string, number>();
  /** When they left it again. */
  readonly narrowedAt = new Map<string, number>();
  readonly financeRooms: string[];

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
  ) {
    addSampleTeam(workspace);
    addLists(workspace);
    for (const room of [ROOMS.production, ROOMS.gala]) workspace.conversations.delete(room);
    workspace.addUser(OTHER_APP, 'Sample App', { is_bot: true });
    this.financeRooms = [ROOMS.finance, workspace.open('private', FINANCE, { id: 'C0FINANCE2' })];
  }

  /** The first messages of the threads that began with a request, and that still exist. */
  get roots() {
    const exists = ({ conversation, ts }) =>
      this.workspace.conversation(conversation).messages.some((message) => message.ts === ts);
    return this.said.filter((said) => said.kind === 'request' && said.ts === said.thread && exists(said));
  }

  act() {
    const { timeline, workspace } = this;
    const root = this.roots.length > 0 ? timeline.pick(this.roots) : undefined;
    const target = this.#changeable();
    const roll = timeline.between(1, 100);
    if (!root || roll <= 16) return this.say(timeline.pick([ROOMS.general, ...this.financeRooms]), 'request');
    if (roll <= 44) return this.say(root.conversation, 'request', root.thread);
    if (roll <= 52) return this.say(root.conversation, 'reply', root.thread);
    if (roll <= 58) return this.say(root.conversation, 'chatter', root.thread);
    if (roll <= 63) return this.say(root.conversation, 'command', root.thread);
    if (roll <= 67) return this.say(ROOMS.general, 'request', this.say(ROOMS.general, 'chatter').ts);
    if (roll <= 70) return this.say(workspace.directWith(PEOPLE.founder), 'request');
    if (roll <= 73) return this.say(workspace.directWith(PEOPLE.crew), 'forbidden_dm');
    if (roll <= 82 || !target) return this.widen(timeline.pick(this.financeRooms));
    return this.reconsider(target);
  }

  /** Its author edits or deletes it. */
  reconsider(said: Said) {
    if (!this.#isChangeable(said)) return;
    return !said.command && this.timeline.chance(0.55) ? this.#edit(said) : this.#delete(said);
  }

  widen(room: string) {
    if (!this.financeRooms.includes(room) || this.widenedAt.has(room)) return;
    this.widenedAt.set(room, this.timeline.now);
    this.timeline.note(`crew joins ${room}`);
    this.workspace.join(room, PEOPLE.crew, { eventLost: this.timeline.chance(0.5) });
  }

  narrow(room: string) {
    if (!this.widenedAt.has(room) || this.narrowedAt.has(room)) return;
    this.narrowedAt.set(room, this.timeline.now);
    this.timeline.note(`crew leaves ${room}`);
    this.workspace.leave(room, PEOPLE.crew);
  }

  membersOf(conversation: string) {
    return this.workspace.conversation(conversation).members.filter((member) => member !== BOT_USER);
  }

  /** A deleted message with no replies takes its thread with it. */
  hasThread({ conversation, thread }: Thread) {
    return this.workspace.conversation(conversation).messages.some(({ ts }) => ts === thread);
  }

  /** The message that a model is being asked about. */
  sayerOf(text: string) {
    return this.sayersOf(text)[0]!;
  }

  /** There are several for an amended job, and for the answer to "which one?". In the order of the text. */
  sayersOf(text: string) {
    const placeOf = ({ command, number }: Said) => text.indexOf(command ?? `ask${number} `);
    return this.said
      .filter((said) => said.kind !== 'command' && placeOf(said) >= 0)
      .toSorted((a, b) => placeOf(a) - placeOf(b));
  }

  say(
    conversation: string,
    meant: Said['kind'],
    thread?: string,
    given: Pick<Partial<Said>, 'author' | 'command' | 'refersTo'> = {},
  ) {
    const kind = isDirect({ conversation }) && (meant === 'chatter' || meant === 'reply') ? 'request' : meant;
    const { timeline, workspace } = this;
    const isApp = kind === 'chatter' && timeline.chance(0.5);
    const author = isApp ? OTHER_APP : (given.author ?? timeline.pick(this.membersOf(conversation)));
    const said = {
      ...given,
      number: this.said.length,
      at: timeline.now,
      conversation,
      author,
      kind,
      version: 0,
      changedAt: timeline.now,
    };
    const text =
      kind === 'command' && !given.command ? `<@${BOT_USER}> ${timeline.pick(['stop', 'status'])}` : textOf(said);
    const ts = workspace.say(conversation, author, text, { thread, extra: isApp ? { bot_id: 'B0OTHERAPP' } : {} });
    for (const earlier of /(?:stop|cancel)$/.test(text) ? this.said : []) {
      const isHere = isDirect(earlier) ? earlier.conversation === conversation : earlier.thread === thread;
      if (isHere && [earlier.author, PEOPLE.founder].includes(author)) earlier.stops.push(ts);
    }
    timeline.note(`${author} says ${ts} in ${conversation} ${thread ?? ''}: ${text}`);
    this.said.push({ ...said, ts, thread: thread ?? ts, stops: [] });
    return this.said.at(-1)!;
  }

  #changeable() {
    const recent = this.said.slice(-5).filter((said) => this.#isChangeable(said));
    return recent.length > 0 ? this.timeline.pick(recent) : undefined;
  }

  /** Slack stamps an edit to the second, and nobody edits twice in one. */
  #isChangeable({ kind, deleted, changedAt, version }: Said) {
    return kind !== 'command' && !deleted && (version === 0 || this.timeline.now - changedAt > 1000);
  }

  #edit(said: Said) {
    Object.assign(said, { version: said.version + 1, changedAt: this.timeline.now });
    this.timeline.note(`edit ${said.ts}: ${textOf(said)}`);
    this.workspace.change(said.conversation, said.ts, textOf(said));
    if (this.timeline.chance(0.3)) this.workspace.change(said.conversation, said.ts);
  }

  #delete(said: Said) {
    said.deleted = true;
    this.timeline.note(`delete ${said.ts}`);
    this.workspace.remove(said.conversation, said.ts);
  }
}

function textOf({ kind, number, version, author, command, refersTo }: Omit<Said, 'ts' | 'thread' | 'stops'>) {
  if (command) return `<@${BOT_USER}> ${command}`;
  const isMention = kind === 'request' || author === OTHER_APP;
  const opening = isMention ? `<@${BOT_USER}> ` : kind === 'chatter' ? `<@${PEOPLE.producer}> ` : '';
  const link =
    refersTo && ` <https://sample.slack.com/archives/${refersTo.conversation}/p${refersTo.thread.replace('.', '')}>`;
  return `${opening}ask${number} word${number}v${version}${link ?? ''}`;
}
