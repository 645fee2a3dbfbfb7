import { BOT_USER, type Workspace } from '../../src/sandbox/workspace.js';
import { digest } from '../../src/text.js';
import { FINANCE } from './cast.js';
import type { Disk } from './disk.js';
import { OPEN, SECRET } from './marks.js';
import { idOf, isDirect, type People, type Said } from './people.js';
import type { Readership } from './readership.js';
import { KEPT, SEPARATED } from './signs.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';
import type { Wishes } from './wishes.js';

/** Holds the runtime to what each message is owed: it is saved, and gets one answer or a reason, in its thread's order. */
export class Referee {
  /** When each message was first acknowledged. */
  readonly #ackedAt = new Map<string, number>();
  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly readership: Readership,
    private readonly wishes: Wishes,
    private readonly disk: Disk,
    private readonly verdict: Verdict,
  ) {}

  acknowledged({ event }) {
    if (event?.previous_message?.user === BOT_USER) return;
    if (event?.previous_message) return this.#changeAcknowledged(event);
    const said = this.people.said.find(({ ts }) => ts === event?.ts);
    if (!said || !['request', 'command', 'task_command', 'separate', 'forbidden_dm'].includes(said.kind)) return;
    this.verdict.require(this.#stored(said), `1: ask${said.number} was acknowledged and is not on disk`);
    if (!this.#ackedAt.has(said.ts)) this.#ackedAt.set(said.ts, this.timeline.now);
  }

  #changeAcknowledged({ previous_message, message }) {
    const said = this.people.said.find(({ ts }) => ts === previous_message.ts)!;
    const stored = this.disk.raw('inputs', this.#keyOf(said)) ?? '';
    const versionIn = (text) => Number(/word\d+v(\d+)/.exec(text)?.[1] ?? Infinity);
    const isDeletion = !message || message.subtype === 'tombstone';
    const isSaved = isDeletion ? stored.includes('"deleted"') : versionIn(stored) >= versionIn(message.text);
    this.verdict.require(isSaved, `1: a change to ask${said.number} was acknowledged and is not on disk`);
  }

  /** After the calm phase. `last` were asked in it. Returns how many requests stood, without asking for a change, and how many of those got a real answer. */
  atEnd(last: Said[], released: ReadonlySet<string>) {
    const posts = [...this.workspace.conversations.keys()].flatMap((id) => this.workspace.posts(id));
    const marks = posts.map((post) => Object(post.metadata).event_payload.effect);
    // After a restore the notice of a pause may be given once more, which the pause's referee judges.
    const once = marks.filter((_, index) => !(this.verdict.restore && posts[index]!.text.includes(KEPT)));
    this.verdict.require(new Set(once).size === once.length, '3: an effect was posted twice');

    const standing = this.people.said.filter(
      ({ kind, deleted, stops }) => kind === 'request' && !deleted && stops.length === 0,
    );
    const dump = this.disk.dump();
    // The store that a restore replaced still says what its posts were for.
    const effects = [this.disk.lost, this.disk].flatMap((disk) => disk?.tables.effects.list([]) ?? []);
    const posted = effects.filter(({ key }) => marks.includes(`threadwork_${digest(key)}`));
    const postOf = (key: string) => posts[marks.indexOf(`threadwork_${digest(key)}`)]!;
    const repliesTo = (said: Said) =>
      posted
        .filter(({ input, destination }) => input === idOf(said) && 'thread' in destination)
        .map(({ key }) => ({ key, ...postOf(key) }));
    for (const said of this.people.said) {
      const name = `ask${said.number}`;
      const answers = this.#answersTo(said);
      const notices = posted.filter(
        ({ input, request, turn }) => (request?.id ?? input) === idOf(said) && turn === undefined,
      );
      const replies = repliesTo(said);
      // In a DM, "which one?" can be answered by a new message, and the answer goes there.
      const mayMove = isDirect(said) && replies.some(({ key }) => key.endsWith('#which'));
      const isCommand =
        said.kind === 'command' || (['task_command', 'separate'].includes(said.kind) && said.stops.length === 0);
      const isOwed = standing.includes(said) || (!said.deleted && (isCommand || said.kind === 'forbidden_dm'));
      this.verdict.require(answers.length <= 1, `3: ${name} was answered ${answers.length} times`);
      this.verdict.require(
        [...(mayMove ? [] : answers), ...replies].every((post) => post.thread_ts === said.thread),
        `2: ${name} was answered in another thread`,
      );
      this.verdict.require(
        !isOwed || answers.length + notices.length + (said.kind === 'separate' ? replies.length : 0) > 0,
        `2: ${name} got neither an answer nor a reason`,
      );
      this.verdict.require(
        answers.length === 0 || ['request', 'task_command', 'separate', 'reply'].includes(said.kind),
        `5: ${name} was not for the assistant`,
      );
      const isTwofold =
        replies.some(({ key }) => key.endsWith('#job')) && replies.some(({ text }) => text.includes('ANSWER'));
      this.verdict.require(!isTwofold, `3: ${name} was both answered and taken for a job`);
      // The model pads a first part when a second follows. A held second part is replaced by the rest of the answer.
      const hasMore = posts.some(({ text }) => new RegExp(`(?:MORE|REST) ${name} `).test(text));
      this.verdict.require(
        !isOwed || !answers[0]?.text.endsWith(' la') || hasMore || notices.length > 0,
        `2: ${name} got half an answer`,
      );
      const mustBeGone = said.deleted || said.kind === 'forbidden_dm';
      this.verdict.require(!mustBeGone || !dump.includes(`word${said.number}v`), `the text of ${name} is still stored`);
      const echo = `echo${said.number}`;
      const isRetold = !released.has(echo) && new RegExp(`${echo}\\b`).test(dump);
      this.verdict.require(!mustBeGone || !isRetold, `a retelling of ${name} is still stored`);
    }
    const firstAnswer = (said: Said) => this.#answersTo(said)[0]?.ts;
    const firstReply = (said: Said) =>
      repliesTo(said)
        .map(({ ts }) => ts)
        .toSorted()[0];
    for (const first of [firstAnswer, firstReply]) this.#requireOrder(standing, first);
    for (const said of last) this.#requireFullAnswer(said);
    // A card or a report may be all that a request for a change gets.
    // So may a word about a job, or "which one?".
    const isDiverted = (said: Said) =>
      !firstAnswer(said) && repliesTo(said).some(({ key }) => /#(?:job|which)$/.test(key));
    const questions = standing.filter((said) => this.wishes.of(said).length === 0 && !isDiverted(said));
    return {
      requests: questions.length,
      answered: questions.filter((said) => this.#answersTo(said).length > 0).length,
    };
  }

  /** Of two requests in a thread, one that was sent and saved before the other was sent is answered first. */
  #requireOrder(requests: Said[], first: (said: Said) => string | undefined) {
    const times = new Map(requests.map((said) => [said, first(said)]));
    for (const [later, at] of times) {
      for (const [earlier, before = ''] of times) {
        const wasSaved = (this.#ackedAt.get(earlier.ts) ?? Infinity) < Number(later.ts) * 1000;
        if (!at || earlier.thread !== later.thread || !wasSaved) continue;
        // One post answers both a message and the reply to its "which one?".
        this.verdict.require(before <= at, `2: ask${later.number} was answered before ask${earlier.number}`);
      }
    }
  }

  /** Silence would keep every other promise. With no faults left, an answer has all that its room may know, and no more. */
  #requireFullAnswer(said: Said) {
    const text = this.#answersTo(said)[0]?.text ?? '';
    const name = `the last answer, to ask${said.number},`;
    this.verdict.require(text.includes(OPEN), `${name} lacks the open passage`);
    this.verdict.require(
      text.includes(SECRET) === this.readership.of(said.conversation).every((reader) => FINANCE.includes(reader)),
      `${name} is wrong about finance`,
    );
    // A session that the model found too long starts again from the thread's latest messages.
    const { after } = this.disk.tables.sessions.last([this.#keyOf(said)[0]]) ?? { after: '' };
    const expected = this.people.said.filter(
      (other) =>
        this.disk.workOf(other) === this.disk.workOf(said) &&
        other.number <= said.number &&
        other.kind !== 'command' &&
        !other.command &&
        this.readership
          .of(said.conversation)
          .every((reader) => this.readership.of(other.conversation).includes(reader)) &&
        !other.deleted &&
        idOf(other) > after,
    );
    const words = expected.map(({ number, version }) => `word${number}v${version}`).toSorted();
    const isRecent = (word) => idOf(this.people.said[Number(/\d+/.exec(word))]!) > after;
    const heard = [...new Set(text.match(/word\d+v\d+/g))].filter(isRecent).toSorted();
    this.verdict.require(
      heard.join() === words.join(),
      `${name} knows ${heard.join()} and should know ${words.join()}`,
    );
  }

  /** What `separate` has answered afresh is that command's answer. */
  #answersTo({ conversation, number }: Said) {
    return this.workspace
      .posts(conversation)
      .filter(({ text }) => text.includes(`ANSWER ask${number} `) && !text.includes(SEPARATED));
  }

  #keyOf(said: Said): [string, string] {
    return [this.disk.workOf(said), idOf(said)];
  }

  #stored(said: Said) {
    return this.disk.raw('inputs', this.#keyOf(said)) !== undefined;
  }
}
