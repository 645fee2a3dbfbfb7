import assert from 'node:assert/strict';
import type { Post } from '../actors/channel.js';
import type { ModelRequest } from '../actors/provider.js';
import { isSameThread } from '../persistence/links.js';
import type { Receipt, Thread } from '../persistence/records.js';
import { TITLE } from './puppet-list.js';
import { REQUEST, TASK_POST, type World } from './world.js';

const ANSWERED = /Answered ref(\d)v\d+/;

/** What the outside sees of a walk: the model's requests and the posts. It judges both. */
export class Witness {
  outsider = false;
  /** For each input, a word that only its present text holds. */
  readonly #marks = new Map<string, string>();
  /** The marks of text that was edited away or deleted. */
  readonly #gone: string[] = [];
  readonly #threads = new Map<string, Thread>();
  readonly #deleted = new Set<string>();
  readonly #turns: string[] = [];
  readonly #keys: string[] = [];
  readonly #faults: string[] = [];
  #postsBeforeOutsider = Infinity;

  /** With `callsMayFail`, the calls are the walk's own, and the runtime is right to refuse some. */
  constructor(
    private readonly secret?: string,
    private readonly callsMayFail = false,
  ) {}

  /** The mark for a new message, or for a new version of one. */
  mark(input: string): string {
    this.#forget(input);
    const mark = `ref${input}v${this.#gone.length + 10}`;
    this.#marks.set(input, mark);
    return mark;
  }

  noteDeleted(input: string): void {
    this.#forget(input);
    this.#deleted.add(input);
  }

  noteOutsider(): void {
    this.outsider = true;
    this.#postsBeforeOutsider = this.#keys.length;
  }

  noteThread(input: string, thread: Thread): void {
    this.#threads.set(input, thread);
  }

  notePosted({ key, destination }: Post, text: string): void {
    const asked = this.#threads.get(ANSWERED.exec(text)?.[1] ?? '');
    if (asked && !isSameThread(destination, asked)) this.#faults.push('An answer went to a thread that had not asked.');
    if (this.#keys.includes(key)) this.#faults.push('The same post was sent twice.');
    this.#keys.push(key);
  }

  noteRequest(request: ModelRequest): void {
    const sent = JSON.stringify(request);
    const [input] = this.#askedIn(request);
    const last = request.entries.at(-1);
    if (last?.role === 'user') this.#turns.push(input);
    const failure = last?.role === 'tool' && !this.outsider ? last.results.find(({ failed }) => failed) : undefined;
    if (failure && !this.callsMayFail) this.#faults.push(`A call failed, so its tool was not tested: ${failure.text}`);
    if (this.#gone.some((word) => sent.includes(word))) this.#faults.push('The model was sent edited or deleted text.');
    if ([...this.#marks].some(([other, word]) => other > input && sent.includes(word)))
      this.#faults.push('The model was sent a message that was still waiting for its turn.');
    if (this.outsider && this.#holdsSecret(request))
      this.#faults.push('The model was sent the secret with an outsider in the room.');
  }

  /** The model repeats the secret whenever it can, so that a leak does not depend on its manners. */
  answer(request: ModelRequest): string {
    const isKnown = this.#holdsSecret(request);
    if (this.secret !== undefined && !isKnown && !this.outsider)
      this.#faults.push('The model was not sent the secret while it might read it, so no leak could be seen.');
    return `Answered ${this.#askedIn(request)[1]}. ${isKnown ? this.secret : ''}`;
  }

  isForRequest(request: ModelRequest): boolean {
    return this.#askedIn(request)[0] === REQUEST;
  }

  /** After each step. The faults do not depend on the chart, so a wrong chart cannot agree with itself. */
  check(posts: readonly string[], expected: World): void {
    assert.ok(this.#faults.length === 0, this.#faults[0]);
    const leaks = posts.slice(this.#postsBeforeOutsider).filter((post) => this.secret && post.includes(this.secret));
    assert.deepEqual(leaks, [], 'The secret was posted with an outsider in the room.');
    const named = posts.slice(this.#postsBeforeOutsider).filter((post) => post.includes(TITLE));
    assert.deepEqual(named, [], 'The task was named with an outsider in the room.');
    const kinds = posts.map((post) => {
      const input = ANSWERED.exec(post)?.[1];
      return input ? `answer to ${input}` : post.includes(TITLE) ? TASK_POST : 'notice';
    });
    assert.deepEqual({ posts: kinds, turns: this.#turns }, { posts: expected.posts, turns: expected.turns });
  }

  checkAtRest(posts: readonly string[], receipts: readonly Receipt[]): void {
    const unrecorded = this.#keys.filter((posted) => !receipts.some(({ key }) => key === posted));
    assert.deepEqual(unrecorded, [], 'A post has no receipt.');
    const answered = posts.flatMap((post) => ANSWERED.exec(post)?.[1] ?? []);
    assert.deepEqual(answered, [...new Set(answered)].toSorted(), 'Answers came twice, or out of order.');
    const isToldSomething = answered.includes(REQUEST) || posts.length > answered.length;
    assert.ok(isToldSomething || this.#deleted.has(REQUEST), 'The request got neither an answer nor a reason.');
  }

  #askedIn({ brief }: ModelRequest): [input: string, mark: string] {
    return [...this.#marks].find(([, mark]) => brief.question.includes(mark)) ?? ['unknown', ''];
  }

  #holdsSecret({ system, tools, entries, brief }: ModelRequest): boolean {
    const written = this.secret && JSON.stringify(this.secret).slice(1, -1);
    return Boolean(written && JSON.stringify([system, tools, entries, brief]).includes(written));
  }

  #forget(input: string): void {
    const mark = this.#marks.get(input);
    if (mark) this.#gone.push(mark);
    this.#marks.delete(input);
  }
}
