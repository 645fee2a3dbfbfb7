import assert from 'node:assert/strict';
import type { Post } from '../actors/channel.js';
import type { ModelRequest } from '../actors/provider.js';
import type { Receipt } from '../persistence/effect-records.js';
import { isSameThread } from '../persistence/links.js';
import type { Thread } from '../persistence/records.js';
import { Onlooker } from './onlooker.js';
import { TITLE } from './puppet-list.js';
import { REQUEST, TASK_POST, type World } from './world.js';

const ANSWERED = /Answered ref(\d)v\d+/;

/** What the outside sees of a walk: the model's requests and the posts. It judges both. */
export class Witness extends Onlooker {
  /** For each input, a word that only its present text holds. */
  readonly #marks = new Map<string, string>();
  /** The marks of text that was edited away or deleted. */
  readonly #gone: string[] = [];
  readonly #threads = new Map<string, Thread>();
  readonly #deleted = new Set<string>();
  readonly #turns: string[] = [];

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

  noteThread(input: string, thread: Thread): void {
    this.#threads.set(input, thread);
  }

  notePost({ key, destination }: Post, text: string): void {
    this.notePosted(key, text);
    const asked = this.#threads.get(ANSWERED.exec(text)?.[1] ?? '');
    if (asked && !isSameThread(destination, asked)) this.fault('An answer went to a thread that had not asked.');
    if (this.outsider && text.includes(TITLE)) this.fault('The task was named with an outsider in the room.');
  }

  override noteRequest(request: ModelRequest): void {
    super.noteRequest(request);
    const sent = JSON.stringify(request);
    const [input] = this.#askedIn(request);
    if (request.entries.at(-1)?.role === 'user') this.#turns.push(input);
    if (this.#gone.some((word) => sent.includes(word))) this.fault('The model was sent edited or deleted text.');
    if ([...this.#marks].some(([other, word]) => other > input && sent.includes(word)))
      this.fault('The model was sent a message that was still waiting for its turn.');
  }

  answer(request: ModelRequest): string {
    return `Answered ${this.#askedIn(request)[1]}. ${this.secretIn(request)}`;
  }

  isForRequest(request: ModelRequest): boolean {
    return this.#askedIn(request)[0] === REQUEST;
  }

  /** After each step. */
  check(posts: readonly string[], expected: World): void {
    this.checkFaults();
    const kinds = posts.map((post) => {
      const input = ANSWERED.exec(post)?.[1];
      return input ? `answer to ${input}` : post.includes(TITLE) ? TASK_POST : 'notice';
    });
    assert.deepEqual({ posts: kinds, turns: this.#turns }, { posts: expected.posts, turns: expected.turns });
  }

  checkAtRest(posts: readonly string[], receipts: readonly Receipt[]): void {
    this.checkReceipts(receipts);
    const answered = posts.flatMap((post) => ANSWERED.exec(post)?.[1] ?? []);
    assert.deepEqual(answered, [...new Set(answered)].toSorted(), 'Answers came twice, or out of order.');
    const isToldSomething = answered.includes(REQUEST) || posts.length > answered.length;
    assert.ok(isToldSomething || this.#deleted.has(REQUEST), 'The request got neither an answer nor a reason.');
  }

  #askedIn({ brief }: ModelRequest): [input: string, mark: string] {
    return [...this.#marks].find(([, mark]) => brief.question.includes(mark)) ?? ['unknown', ''];
  }

  #forget(input: string): void {
    const mark = this.#marks.get(input);
    if (mark) this.#gone.push(mark);
    this.#marks.delete(input);
  }
}
