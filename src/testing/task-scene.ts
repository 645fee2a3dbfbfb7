import assert from 'node:assert/strict';
import type { Channel, Post, Press } from '../actors/channel.js';
import type { Provider } from '../actors/provider.js';
import type { Cells } from '../persistence/action-records.js';
import type { Receipt } from '../persistence/effect-records.js';
import type { ReadTables } from '../persistence/store.js';
import { WHETHER_ASKED, WHETHER_CLAIMED } from '../wording/task-prompts.js';
import { COLLEAGUE, OTHERS, puppetList, TITLE, type Board } from './puppet-list.js';
import type { Strings } from './strings.js';
import type { Errand, World } from './world.js';

/** What the model says of its change, whatever becomes of it. */
export const CLAIM = 'It is ticked off.';
const CONFIRMED = new RegExp(`Updated\\W+${TITLE}`);

/** The task of a walk, and who has allowed what. It judges each write by what people did, and never by the chart. */
export class TaskScene implements Board {
  cells: Cells;
  readonly decider: string;
  /** The task's assignee has asked for the change or approved it, and nothing has happened since to take that back. */
  #isAllowed: boolean;
  #isSpoilt = false;
  #card?: Pick<Press, 'value' | 'message' | 'conversation' | 'thread'>;
  #writes = 0;
  readonly #faults: string[] = [];

  constructor(
    private readonly errand: Errand,
    asker: string,
  ) {
    this.decider = errand === 'colleague' ? COLLEAGUE : asker;
    this.cells = { assignees: [this.decider], completed: false, due: null, status: null };
    this.#isAllowed = errand === 'own';
  }

  /** The channel with a List, and with two more members in its room. */
  around(channel: Channel, strings: Strings): Channel {
    return {
      ...channel,
      lists: puppetList(this, strings),
      profile(account) {
        const value = OTHERS.find((other) => other.account === account);
        return value ? Promise.resolve({ ok: true, value }) : channel.profile(account);
      },
      async audience(conversation) {
        const read = await channel.audience(conversation);
        if (!read.ok) return read;
        const { name, audience } = read.value;
        return { ok: true, value: { name, audience: { ...audience, readers: [...audience.readers, ...OTHERS] } } };
      },
      send: async (post, text) => this.#noting(post, await channel.send(post, text)),
      find: async (post) => this.#noting(post, await channel.find(post)),
    };
  }

  /** A model that judges rightly whether the change was asked for, and whether a draft claims it. */
  readonly choose: Provider['choose'] = (question, options) => {
    const isYes = options.includes(WHETHER_ASKED.yes) ? this.errand === 'own' : question.includes(CLAIM);
    const choice = options.find((option) => (option !== WHETHER_CLAIMED.no) === isYes);
    return Promise.resolve(choice === undefined ? undefined : { choice, reason: '' });
  };

  press(by: string, approves: boolean): Press {
    if (by === this.decider) this.#isAllowed = approves;
    return { ...(this.#card ?? assert.fail('There is no card to press.')), by, approves };
  }

  /** Someone changes the task by hand. */
  change(cells: Partial<Cells>): void {
    this.cells = { ...this.cells, ...cells };
    this.spoil();
  }

  /** What was asked for or approved is no longer what would be done. */
  spoil(): void {
    this.#isSpoilt = true;
  }

  onWrite(cells: Partial<Cells>): void {
    this.#writes += 1;
    if (this.#writes > 1) this.#faults.push('The same write landed twice.');
    if (!this.#isAllowed) this.#faults.push('A write was made that nobody with authority had asked for or approved.');
    if (this.#isSpoilt) this.#faults.push('A write was made though its task, request or audience had changed.');
    if (Object.keys(cells).join() !== 'completed') this.#faults.push('A write touched a cell that was not asked for.');
  }

  check(posts: readonly string[], expected: World): void {
    assert.ok(this.#faults.length === 0, this.#faults[0]);
    const claims = posts.filter((post) => post.includes(CLAIM) || CONFIRMED.test(post));
    assert.ok(claims.length === 0 || this.#writes > 0, 'A post claims a write that was not made.');
    assert.deepEqual({ writes: this.#writes }, { writes: expected.writes });
  }

  checkAtRest(posts: readonly string[], { effects, receipts, claims, proposals }: ReadTables): void {
    const receiptOf = (key: string): Receipt | undefined => receipts.list([]).find((receipt) => receipt.key === key);
    const results = effects.list([]).flatMap(({ key, write }) => (write ? [receiptOf(key)?.write?.result] : []));
    assert.ok(!results.includes(undefined) && results.length >= this.#writes, 'A write has no receipt.');
    // A read that keeps failing leaves it open either way.
    if (!results.includes('unknown')) {
      assert.equal(results.includes('done'), this.#writes > 0, 'A receipt is wrong about its write.');
      assert.equal(posts.filter((post) => CONFIRMED.test(post)).length, this.#writes, 'A write was not reported once.');
    }
    assert.deepEqual(claims.list([]), [], 'A claim outlived its write, and would hold up other Works.');
    assert.ok(
      proposals.list([]).every(({ closed }) => closed),
      'A proposal was left open.',
    );
  }

  #noting<Outcome extends { type: string; message?: string }>(
    { buttons, destination }: Post,
    outcome: Outcome,
  ): Outcome {
    const { message } = outcome;
    if (buttons && message && 'thread' in destination) this.#card = { ...destination, value: buttons, message };
    return outcome;
  }
}
