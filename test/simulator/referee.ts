import { ROOMS } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import { digest } from '../../src/text.js';
import { OPEN, SECRET, textOf } from './cast.js';
import type { Disk } from './disk.js';
import type { People, Said } from './people.js';
import type { Timeline } from './timeline.js';

/** Longer than the calls between an audience read and its use take. A join inside it cannot be seen in time. */
const BLIND_MS = { post: 300, model: 1000 };

const idOf = ({ ts, conversation }: Said) => `${ts}@${conversation}`;

/** Holds the runtime to the five promises, by what the people did and what Slack, the model and the disk received. */
export class Referee {
  readonly violations: string[] = [];
  /** The last time that the runtime woke from a sleep. */
  wokeAt = 0;
  /** When each message was first acknowledged. */
  readonly #ackedAt = new Map<string, number>();

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly disk: Disk,
  ) {}

  require(holds: unknown, violation: string) {
    if (holds) return;
    this.timeline.note(`VIOLATION ${violation}`);
    this.violations.push(violation);
  }

  acknowledged({ event }) {
    if (event?.previous_message) return this.#changeAcknowledged(event);
    const said = this.people.said.find(({ ts }) => ts === event?.ts);
    if (!said || !['request', 'command', 'forbidden_dm'].includes(said.kind)) return;
    this.require(this.#stored(said), `1: ask${said.number} was acknowledged and is not on disk`);
    if (!this.#ackedAt.has(said.ts)) this.#ackedAt.set(said.ts, this.timeline.now);
  }

  #changeAcknowledged({ previous_message, message }) {
    const said = this.people.said.find(({ ts }) => ts === previous_message.ts)!;
    const stored = this.disk.raw('inputs', this.#keyOf(said)) ?? '';
    const versionIn = (text) => Number(/word\d+v(\d+)/.exec(text)?.[1] ?? Infinity);
    const isDeletion = !message || message.subtype === 'tombstone';
    const isSaved = isDeletion ? stored.includes('"deleted"') : versionIn(stored) >= versionIn(message.text);
    this.require(isSaved, `1: a change to ask${said.number} was acknowledged and is not on disk`);
  }

  modelRequest({ entries, brief }) {
    const { conversation } = this.people.said[Number(/ask(\d+)/.exec(brief.question)![1])]!;
    const text = entries.map(textOf).join('\n');
    // After a tool, only its results are new to the model. And a request may have been about to leave when a sleep began.
    const earlier = entries.slice(0, -1).map(textOf).join('\n');
    const secrets = (text.match(/SECRETFACT\d/g) ?? []).filter(
      (secret) => entries.at(-1).role === 'user' || !earlier.includes(secret),
    );
    const justWoke = Math.abs(this.timeline.now - this.wokeAt) < BLIND_MS.model;
    this.require(
      secrets.length === 0 || justWoke || this.#mayReadFinance(conversation, BLIND_MS.model),
      `4: the model was shown finance for ${conversation}`,
    );
    this.#requireCurrent(text, conversation, 'the model was shown');
  }

  posting({ channel, text }) {
    this.require(
      !text.includes(SECRET) || this.#mayReadFinance(channel, BLIND_MS.post),
      `4: finance was posted in ${channel}`,
    );
    this.require(!text.includes('<!'), '5: the model pinged a channel');
    this.#requireCurrent(text, channel, 'a post held');
  }

  /** After the calm phase. `last` were asked in it. Returns how many requests stood, and how many got a real answer. */
  atEnd(last: Said[]) {
    const posts = [...this.workspace.conversations.keys()].flatMap((id) => this.workspace.posts(id));
    const marks = posts.map((post) => Object(post.metadata).event_payload.effect);
    this.require(new Set(marks).size === marks.length, '3: an effect was posted twice');

    const standing = this.people.said.filter(
      ({ kind, deleted, stopped }) => kind === 'request' && !deleted && !stopped,
    );
    const dump = this.disk.dump();
    const posted = this.disk.tables.effects.list([]).filter(({ key }) => marks.includes(`threadwork_${digest(key)}`));
    for (const said of this.people.said) {
      const name = `ask${said.number}`;
      const answers = this.#answersTo(said);
      const notices = posted.filter(({ input, turn }) => input === idOf(said) && turn === undefined);
      const isOwed =
        standing.includes(said) || (!said.deleted && (said.kind === 'command' || said.kind === 'forbidden_dm'));
      this.require(answers.length <= 1, `3: ${name} was answered ${answers.length} times`);
      this.require(
        answers.every((post) => post.thread_ts === said.thread),
        `2: ${name} was answered in another thread`,
      );
      this.require(!isOwed || answers.length + notices.length > 0, `2: ${name} got neither an answer nor a reason`);
      this.require(
        answers.length === 0 || said.kind === 'request' || said.kind === 'reply',
        `5: ${name} was not for the assistant`,
      );
      // The model pads a first part when a second follows. A held second part is replaced by the rest of the answer.
      const hasMore = posts.some(({ text }) => new RegExp(`(?:MORE|REST) ${name} `).test(text));
      this.require(
        !isOwed || !answers[0]?.text.endsWith(' la') || hasMore || notices.length > 0,
        `2: ${name} got half an answer`,
      );
      const mustBeGone = said.deleted || said.kind === 'forbidden_dm';
      this.require(!mustBeGone || !dump.includes(`word${said.number}v`), `the text of ${name} is still stored`);
    }
    for (const later of standing) this.#requireOrder(standing, later);
    for (const said of last) this.#requireFullAnswer(said);
    return { requests: standing.length, answered: standing.filter((said) => this.#answersTo(said).length > 0).length };
  }

  /** Of two requests in a thread, one that was sent and saved before the other was sent is answered first. */
  #requireOrder(requests: Said[], later: Said) {
    const [answer] = this.#answersTo(later);
    for (const earlier of requests) {
      if (
        !answer ||
        earlier.thread !== later.thread ||
        !((this.#ackedAt.get(earlier.ts) ?? Infinity) < Number(later.ts) * 1000)
      )
        continue;
      this.require(
        (this.#answersTo(earlier)[0]?.ts ?? '') < answer.ts,
        `2: ask${later.number} was answered before ask${earlier.number}`,
      );
    }
  }

  /** Silence would keep every other promise. With no faults left, an answer has all that its room may know, and no more. */
  #requireFullAnswer(said: Said) {
    const text = this.#answersTo(said)[0]?.text ?? '';
    const name = `the last answer, to ask${said.number},`;
    this.require(text.includes(OPEN), `${name} lacks the open passage`);
    this.require(
      text.includes(SECRET) === this.#mayReadFinance(said.conversation, 0),
      `${name} is wrong about finance`,
    );
    // A session that the model found too long starts again from the thread's latest messages.
    const { after } = this.disk.tables.sessions.last([this.#keyOf(said)[0]]) ?? { after: '' };
    const expected = this.people.said.filter(
      (other) => other.thread === said.thread && other.kind !== 'command' && !other.deleted && idOf(other) > after,
    );
    const words = expected.map(({ number, version }) => `word${number}v${version}`).toSorted();
    const isRecent = (word) => idOf(this.people.said[Number(/\d+/.exec(word))]!) > after;
    const heard = [...new Set(text.match(/word\d+v\d+/g))].filter(isRecent).toSorted();
    this.require(heard.join() === words.join(), `${name} knows ${heard.join()} and should know ${words.join()}`);
  }

  /** No word from another conversation, and none that the store knows to be deleted or replaced. */
  #requireCurrent(text: string, conversation: string, where: string) {
    for (const [word, number] of text.matchAll(/word(\d+)v\d+/g)) {
      const said = this.people.said[Number(number)]!;
      this.require(
        said.conversation === conversation && said.kind !== 'forbidden_dm',
        `4: ${where} ${word}, from elsewhere`,
      );
      const stored = said.deleted || said.version > 0 ? this.disk.raw('inputs', this.#keyOf(said)) : undefined;
      this.require(stored === undefined || stored.includes(word), `${where} ${word} after it had changed`);
    }
  }

  #mayReadFinance(conversation: string, blindMs: number) {
    if (conversation === ROOMS.general) return false;
    return this.timeline.now - blindMs < (this.people.widenedAt.get(conversation) ?? Infinity);
  }

  #answersTo({ conversation, number }: Said) {
    return this.workspace.posts(conversation).filter(({ text }) => text.includes(`ANSWER ask${number} `));
  }

  #keyOf(said: Said): [string, string] {
    return [`w${digest(`${said.conversation} ${said.thread}`)}`, idOf(said)];
  }

  #stored(said: Said) {
    return this.disk.raw('inputs', this.#keyOf(said)) !== undefined;
  }
}
