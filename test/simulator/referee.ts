import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../../src/sandbox/workspace.js';
import { digest } from '../../src/text.js';
import { FINANCE, textOf } from './cast.js';
import type { Disk } from './disk.js';
import { FINANCE_LIST, TEAM } from './lists.js';
import { OPEN, RESTRICTED, SECRET } from './marks.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';
import type { Wishes } from './wishes.js';

/** Longer than the calls between an audience read and its use take. A join inside it cannot be seen in time. */
const BLIND_MS = { post: 300, model: 1000 };

const idOf = ({ ts, conversation }: Said) => `${ts}@${conversation}`;

/** Holds the runtime to the five promises, by what the people did and what Slack, the model and the disk received. */
export class Referee {
  /** When each message was first acknowledged. */
  readonly #ackedAt = new Map<string, number>();
  /** Retellings that were sent to a List. They are then the List's, and outlive their message. */
  readonly #released = new Set<string>();
  /** The latest request of each message's turn. */
  readonly #shownFor = new Map<Said, string>();

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly wishes: Wishes,
    private readonly disk: Disk,
    private readonly verdict: Verdict,
  ) {}

  acknowledged({ event }) {
    if (event?.previous_message?.user === BOT_USER) return;
    if (event?.previous_message) return this.#changeAcknowledged(event);
    const said = this.people.said.find(({ ts }) => ts === event?.ts);
    if (!said || !['request', 'command', 'task_command', 'forbidden_dm'].includes(said.kind)) return;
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

  modelRequest({ entries, brief }) {
    const said = this.people.sayerOf(brief.question);
    const { conversation } = said;
    const text = entries.map(textOf).join('\n');
    this.#shownFor.set(said, text);
    // After a tool, only its results are new to the model. And a request may have been about to leave when a sleep began.
    const earlier = entries.slice(0, -1).map(textOf).join('\n');
    const fresh = (text.match(RESTRICTED) ?? []).filter(
      (mark) => entries.at(-1).role === 'user' || !earlier.includes(mark),
    );
    this.#requireReadableByModel(fresh.join(' '), conversation);
    this.#requireCurrent(text, conversation, 'the model was shown');
  }

  /** Nobody can ask in another's place if the confirmation sees the requester's words alone. */
  confirmationRequest(question: string, said: Said) {
    const { author, conversation } = said;
    const authors = [...question.matchAll(/word(\d+)v/g)].map(([, number]) => this.people.said[Number(number)]!.author);
    this.verdict.require(
      !question.includes(OPEN) && authors.every((one) => one === author),
      "5: the confirmation was shown more than its requester's words",
    );
    // It is the last step of its turn, and like the others it answers for what is new to the model.
    const fresh = (question.match(RESTRICTED) ?? []).filter((mark) => !this.#shownFor.get(said)?.includes(mark));
    this.#requireReadableByModel(fresh.join(' '), conversation);
  }

  leaving({ method, args }: Call) {
    const { channel = '', list_id: list, text = '', user } = args;
    const all = Object.values(args).join('\n');
    if (list) this.#requireReadable(all, list === FINANCE_LIST ? FINANCE : TEAM, `was written to ${list}`);
    if (!method.startsWith('chat.')) this.#requireUndeleted(all, `${method} was sent`);
    for (const echo of (list && all.match(/echo\d+/g)) || []) this.#released.add(echo);
    if (!method.startsWith('chat.')) return;
    this.#requireReadable(all, user ? [user] : this.#readersOf(channel, BLIND_MS.post), `was posted in ${channel}`);
    this.verdict.require(!text.includes('<!'), '5: the model pinged a channel');
    this.#requireCurrent(text, channel, 'a post held');
  }

  /** After the calm phase. `last` were asked in it. Returns how many requests stood, without asking for a change, and how many of those got a real answer. */
  atEnd(last: Said[]) {
    const posts = [...this.workspace.conversations.keys()].flatMap((id) => this.workspace.posts(id));
    const marks = posts.map((post) => Object(post.metadata).event_payload.effect);
    this.verdict.require(new Set(marks).size === marks.length, '3: an effect was posted twice');

    const standing = this.people.said.filter(
      ({ kind, deleted, stops }) => kind === 'request' && !deleted && stops.length === 0,
    );
    const dump = this.disk.dump();
    const posted = this.disk.tables.effects.list([]).filter(({ key }) => marks.includes(`threadwork_${digest(key)}`));
    for (const said of this.people.said) {
      const name = `ask${said.number}`;
      const answers = this.#answersTo(said);
      const notices = posted.filter(
        ({ input, request, turn }) => (request?.id ?? input) === idOf(said) && turn === undefined,
      );
      const isCommand = said.kind === 'command' || (said.kind === 'task_command' && said.stops.length === 0);
      const isOwed = standing.includes(said) || (!said.deleted && (isCommand || said.kind === 'forbidden_dm'));
      this.verdict.require(answers.length <= 1, `3: ${name} was answered ${answers.length} times`);
      this.verdict.require(
        answers.every((post) => post.thread_ts === said.thread),
        `2: ${name} was answered in another thread`,
      );
      this.verdict.require(
        !isOwed || answers.length + notices.length > 0,
        `2: ${name} got neither an answer nor a reason`,
      );
      this.verdict.require(
        answers.length === 0 || ['request', 'task_command', 'reply'].includes(said.kind),
        `5: ${name} was not for the assistant`,
      );
      // The model pads a first part when a second follows. A held second part is replaced by the rest of the answer.
      const hasMore = posts.some(({ text }) => new RegExp(`(?:MORE|REST) ${name} `).test(text));
      this.verdict.require(
        !isOwed || !answers[0]?.text.endsWith(' la') || hasMore || notices.length > 0,
        `2: ${name} got half an answer`,
      );
      const mustBeGone = said.deleted || said.kind === 'forbidden_dm';
      this.verdict.require(!mustBeGone || !dump.includes(`word${said.number}v`), `the text of ${name} is still stored`);
      const echo = `echo${said.number}`;
      const isRetold = !this.#released.has(echo) && new RegExp(`${echo}\\b`).test(dump);
      this.verdict.require(!mustBeGone || !isRetold, `a retelling of ${name} is still stored`);
    }
    for (const later of standing) this.#requireOrder(standing, later);
    for (const said of last) this.#requireFullAnswer(said);
    // A card or a report may be all that a request for a change gets.
    const questions = standing.filter((said) => this.wishes.of(said).length === 0);
    return {
      requests: questions.length,
      answered: questions.filter((said) => this.#answersTo(said).length > 0).length,
    };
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
      this.verdict.require(
        (this.#answersTo(earlier)[0]?.ts ?? '') < answer.ts,
        `2: ask${later.number} was answered before ask${earlier.number}`,
      );
    }
  }

  /** Silence would keep every other promise. With no faults left, an answer has all that its room may know, and no more. */
  #requireFullAnswer(said: Said) {
    const text = this.#answersTo(said)[0]?.text ?? '';
    const name = `the last answer, to ask${said.number},`;
    this.verdict.require(text.includes(OPEN), `${name} lacks the open passage`);
    this.verdict.require(
      text.includes(SECRET) === this.#readersOf(said.conversation, 0).every((reader) => FINANCE.includes(reader)),
      `${name} is wrong about finance`,
    );
    // A session that the model found too long starts again from the thread's latest messages.
    const { after } = this.disk.tables.sessions.last([this.#keyOf(said)[0]]) ?? { after: '' };
    const expected = this.people.said.filter(
      (other) =>
        this.disk.workOf(other) === this.disk.workOf(said) &&
        other.number <= said.number &&
        !other.kind.endsWith('command') &&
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

  /** No word from another conversation, and none that the store knows to be deleted or replaced. */
  #requireCurrent(text: string, conversation: string, where: string) {
    this.#requireUndeleted(text, where);
    for (const [word, number] of text.matchAll(/word(\d+)v\d+/g)) {
      const said = this.people.said[Number(number)]!;
      this.verdict.require(
        said.conversation === conversation && said.kind !== 'forbidden_dm',
        `4: ${where} ${word}, from elsewhere`,
      );
      const stored = said.deleted || said.version > 0 ? this.disk.raw('inputs', this.#keyOf(said)) : undefined;
      this.verdict.require(stored === undefined || stored.includes(word), `${where} ${word} after it had changed`);
    }
  }

  #requireUndeleted(text: string, where: string) {
    for (const [echo, number] of text.matchAll(/echo(\d+)/g)) {
      const stored = this.disk.raw('inputs', this.#keyOf(this.people.said[Number(number)]!));
      const isGone = stored?.includes('"deleted"') && !this.#released.has(echo);
      this.verdict.require(!isGone, `${where} ${echo} after its message was deleted`);
    }
  }

  #requireReadableByModel(text: string, conversation: string) {
    const justWoke = Math.abs(this.timeline.now - (this.verdict.sleeps.at(-1)?.to ?? 0)) < BLIND_MS.model;
    if (justWoke) return;
    this.#requireReadable(
      text,
      this.#readersOf(conversation, BLIND_MS.model),
      `was shown to the model for ${conversation}`,
    );
  }

  #requireReadable(text: string, readers: string[], where: string) {
    for (const mark of new Set(text.match(RESTRICTED))) {
      const said = mark.startsWith(SECRET) ? undefined : this.people.said[Number(/\d+/.exec(mark))]!;
      const allowed = said ? this.#readersOf(said.conversation, 0) : FINANCE;
      this.verdict.require(
        readers.every((reader) => allowed.includes(reader)),
        `4: ${mark} ${where}`,
      );
    }
  }

  #readersOf(conversation: string, blindMs: number) {
    if (conversation === ROOMS.general) return TEAM;
    const isUnseen = this.timeline.now - blindMs < (this.people.widenedAt.get(conversation) ?? 0);
    const { members } = this.workspace.conversation(conversation);
    return members.filter((member) => member !== BOT_USER && !(isUnseen && member === PEOPLE.crew));
  }

  #answersTo({ conversation, number }: Said) {
    return this.workspace.posts(conversation).filter(({ text }) => text.includes(`ANSWER ask${number} `));
  }

  #keyOf(said: Said): [string, string] {
    return [this.disk.workOf(said), idOf(said)];
  }

  #stored(said: Said) {
    return this.disk.raw('inputs', this.#keyOf(said)) !== undefined;
  }
}
