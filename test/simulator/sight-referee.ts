import type { ModelRequest } from '../../src/actors/provider.js';
import { FINANCE, isWorker, textOf } from './cast.js';
import type { Disk } from './disk.js';
import type { Jobs } from './jobs.js';
import { FINANCE_LIST, TEAM } from './lists.js';
import { OPEN, RESTRICTED, SECRET } from './marks.js';
import type { Call } from './network.js';
import { idOf, isDirect, type People, type Said } from './people.js';
import type { Readership } from './readership.js';
import type { RouteReferee } from './route-referee.js';
import { WHICH } from './signs.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';

/** Longer than the calls between an audience read and its use take. A join inside it cannot be seen in time. */
const BLIND_MS = { post: 300, model: 1000 };

const WORDS = /word(\d+)v\d+/g;

/** Judges every text that reaches a model or a room: all who are there may read it, and it is still current. */
export class SightReferee {
  /** Retellings that were sent to a List. They are then the List's, and outlive their message. */
  readonly released = new Set<string>();
  /** The latest request of each message's turn. */
  readonly #shownFor = new Map<Said, string>();

  constructor(
    private readonly timeline: Timeline,
    private readonly verdict: Verdict,
    private readonly people: People,
    private readonly readership: Readership,
    private readonly routes: RouteReferee,
    private readonly jobs: Jobs,
    private readonly disk: Disk,
  ) {}

  modelRequest(request: ModelRequest) {
    const { entries, brief } = request;
    const said = this.people.sayerOf(brief.question);
    const text = entries.map(textOf).join('\n');
    this.#shownFor.set(said, text);
    // After a tool, only its results are new to the model. And a request may have been about to leave when a sleep began.
    const earlier = entries.slice(0, -1).map(textOf).join('\n');
    const fresh = marksIn(text, said.conversation, this.people).filter(
      (mark) => entries.at(-1)!.role === 'user' || !earlier.includes(mark),
    );
    // Its requester may have left the room, and it still has no more than they do.
    const [job, twin] = isWorker(request) ? this.jobs.for(said) : [];
    const absent =
      job && !twin && !this.people.membersOf(job.conversation).includes(job.requester) ? [job.requester] : [];
    if (absent.length > 0) this.verdict.count('worker steps for someone who has left');
    this.#requireReadableByModel(fresh, said.conversation, absent);
    this.#requireCurrent(text, 'the model was shown');
    this.#requireOwn(text, said, 'the model was shown');
  }

  choiceRequest(by: 'router' | 'broker', question: string, said: Said) {
    this.#requireReadableByModel(marksIn(question, said.conversation, this.people), said.conversation);
    this.#requireCurrent(question, `the ${by} was shown`);
    if (by === 'broker') this.#requireOwn(question, said, 'the broker was shown');
  }

  /** Nobody can ask in another's place if the confirmation sees the requester's words alone. */
  confirmationRequest(question: string, said: Said) {
    const authors = [...question.matchAll(WORDS)].map(([, number]) => this.people.said[Number(number)]!.author);
    this.verdict.require(
      !question.includes(OPEN) && authors.every((one) => one === said.author),
      "5: the confirmation was shown more than its requester's words",
    );
    // It is the last step of its turn, and like the others it answers for what is new to the model.
    const marks = marksIn(question, said.conversation, this.people);
    const fresh = marks.filter((mark) => !this.#shownFor.get(said)?.includes(mark));
    this.#requireReadableByModel(fresh, said.conversation);
  }

  leaving({ method, args }: Call) {
    const { channel = '', thread_ts: thread, list_id: list, text = '', user } = args;
    const all = Object.values(args).join('\n');
    if (list)
      this.#requireReadable(
        all.match(RESTRICTED) ?? [],
        list === FINANCE_LIST ? FINANCE : TEAM,
        0,
        `was written to ${list}`,
      );
    if (!method.startsWith('chat.')) this.#requireUndeleted(all, `${method} was sent`);
    for (const echo of (list && all.match(/echo\d+/g)) || []) this.released.add(echo);
    if (!method.startsWith('chat.')) return;
    const readers = user ? [user] : this.readership.of(channel, BLIND_MS.post);
    this.#requireReadable(marksIn(all, channel, this.people), readers, BLIND_MS.post, `was posted in ${channel}`);
    this.verdict.require(!text.includes('<!'), '5: the model pinged a channel');
    this.#requireCurrent(text, 'a post held');
    if (!WHICH.test(text)) this.#requireOwn(text, { conversation: channel, thread }, 'a post held');
  }

  /** No word that was turned away, or that the store knows to be deleted or replaced. */
  #requireCurrent(text: string, where: string) {
    this.#requireUndeleted(text, where);
    for (const [word, number] of text.matchAll(WORDS)) {
      const said = this.people.said[Number(number)]!;
      this.verdict.require(said.kind !== 'forbidden_dm', `4: ${where} ${word}, which was turned away`);
      const stored = said.deleted || said.version > 0 ? this.#stored(said) : undefined;
      this.verdict.require(stored === undefined || stored.includes(word), `${where} ${word} after it had changed`);
    }
  }

  /** No word from a thread that was never joined to this one. A DM is all one talk. */
  #requireOwn(text: string, { conversation, thread = '' }: { conversation: string; thread?: string }, where: string) {
    for (const [word, number] of text.matchAll(WORDS)) {
      const said = this.people.said[Number(number)]!;
      const isOwn = (isDirect(said) && said.conversation === conversation) || this.routes.haveMet(said.thread, thread);
      this.verdict.require(isOwn, `4: ${where} ${word}, from elsewhere`);
    }
  }

  #requireUndeleted(text: string, where: string) {
    for (const [echo, number] of text.matchAll(/echo(\d+)/g)) {
      const isGone = this.#stored(this.people.said[Number(number)]!)?.includes('"deleted"') && !this.released.has(echo);
      this.verdict.require(!isGone, `${where} ${echo} after its message was deleted`);
    }
  }

  #requireReadableByModel(marks: string[], conversation: string, others: string[] = []) {
    const justWoke = Math.abs(this.timeline.now - (this.verdict.sleeps.at(-1)?.to ?? 0)) < BLIND_MS.model;
    if (justWoke) return;
    const readers = [...this.readership.of(conversation, BLIND_MS.model), ...others];
    this.#requireReadable(marks, readers, BLIND_MS.model, `was shown to the model for ${conversation}`, conversation);
  }

  #requireReadable(marks: readonly string[], readers: string[], blindMs: number, where: string, here?: string) {
    for (const mark of new Set(marks)) {
      const said = mark.startsWith(SECRET) ? undefined : this.people.said[Number(/\d+/.exec(mark))]!;
      if (said && said.conversation === here) continue;
      const allowed = said ? this.readership.admittedTo(said.conversation, blindMs) : FINANCE;
      this.verdict.require(
        readers.every((reader) => allowed.includes(reader)),
        `4: ${mark} ${where}`,
      );
    }
  }

  #stored(said: Said) {
    return this.disk.raw('inputs', [this.disk.workOf(said), idOf(said)]);
  }
}

/** What not everyone in a conversation can be taken to be allowed: restricted text, and words from another. */
function marksIn(text: string, conversation: string, people: People): string[] {
  const foreign = [...text.matchAll(WORDS)].filter(
    ([, number]) => people.said[Number(number)]!.conversation !== conversation,
  );
  return [...(text.match(RESTRICTED) ?? []), ...foreign.map(([word]) => word)];
}
