import { addSampleTeam, PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../../src/sandbox/workspace.js';
import { FINANCE } from './cast.js';
import type { Timeline } from './timeline.js';

export interface Said {
  number: number;
  conversation: string;
  thread: string;
  ts: string;
  author: string;
  /** `request` and `command` must get a reply, `reply` may, and `chatter` must not. */
  kind: 'request' | 'command' | 'reply' | 'chatter' | 'forbidden_dm';
  version: number;
  changedAt: number;
  deleted?: boolean;
  /** Someone who may stop it said `stop` after it. */
  stopped?: boolean;
}

const OTHER_APP = 'U0OTHERAPP';

/** What the team does, and the truth about it that the checks go by. */
export class People {
  readonly said: Said[] = [];
  /** When someone who may not read finance first joined each finance room. */
  readonly widenedAt = new Map<string, number>();
  readonly financeRooms: string[];

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
  ) {
    addSampleTeam(workspace);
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
    if (roll <= 82 || !target) return this.#join();
    return roll <= 92 ? this.#edit(target) : this.#delete(target);
  }

  say(conversation: string, meant: Said['kind'], thread?: string) {
    const kind = conversation.startsWith('D') && (meant === 'chatter' || meant === 'reply') ? 'request' : meant;
    const { timeline, workspace } = this;
    const isApp = kind === 'chatter' && timeline.chance(0.5);
    const author = isApp
      ? OTHER_APP
      : timeline.pick(workspace.conversation(conversation).members.filter((member) => member !== BOT_USER));
    const said = { number: this.said.length, conversation, author, kind, version: 0, changedAt: timeline.now };
    const text = kind === 'command' ? `<@${BOT_USER}> ${timeline.pick(['stop', 'status'])}` : textOf(said);
    const ts = workspace.say(conversation, author, text, { thread, extra: isApp ? { bot_id: 'B0OTHERAPP' } : {} });
    for (const earlier of text.endsWith('stop') ? this.said : []) {
      earlier.stopped ||= earlier.thread === thread && [earlier.author, PEOPLE.founder].includes(author);
    }
    timeline.note(`${author} says ${ts} in ${conversation} ${thread ?? ''}: ${text}`);
    this.said.push({ ...said, ts, thread: thread ?? ts });
    return this.said.at(-1)!;
  }

  /** Slack stamps an edit to the second, and nobody edits twice in one. */
  #changeable() {
    const recent = this.said
      .slice(-5)
      .filter(
        ({ kind, deleted, changedAt, version }) =>
          kind !== 'command' && !deleted && (version === 0 || this.timeline.now - changedAt > 1000),
      );
    return recent.length > 0 ? this.timeline.pick(recent) : undefined;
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

  #join() {
    const room = this.timeline.pick(this.financeRooms);
    if (this.widenedAt.has(room)) return;
    this.widenedAt.set(room, this.timeline.now);
    this.timeline.note(`crew joins ${room}`);
    this.workspace.join(room, PEOPLE.crew, { eventLost: this.timeline.chance(0.5) });
  }
}

function textOf({ kind, number, version, author }: Pick<Said, 'kind' | 'number' | 'version' | 'author'>) {
  const isMention = kind === 'request' || author === OTHER_APP;
  const opening = isMention ? `<@${BOT_USER}> ` : kind === 'chatter' ? `<@${PEOPLE.producer}> ` : '';
  return `${opening}ask${number} word${number}v${version}`;
}
