import { styleText } from 'node:util';
import { fitted } from '../fitting.js';
import type { Thread } from '../persistence/records.js';
import type { WorkRecord } from '../persistence/work-record.js';
import { buttonsOn } from '../sandbox/blocks.js';
import { BOT_USER, type Workspace } from '../sandbox/workspace.js';
import { plainText } from '../slack/messages.js';
import { escape } from '../slack/mrkdwn.js';
import { printable } from '../text.js';
import type { Stage } from './stage.js';

export interface Question {
  author: string;
  conversation: string;
  text: string;
  /** Continues this thread, with no mention. */
  thread?: string;
}

/** A thread in the sandbox, printed as it happens. */
export class Exchange {
  readonly thread: Thread;
  readonly #workspace: Workspace;
  readonly #author: string;
  #since: string;

  /** Posts the question and prints it. */
  constructor(
    private readonly stage: Stage,
    { author, conversation, text, thread }: Question,
  ) {
    const workspace = stage.sandbox.workspace;
    const { kind, name } = workspace.conversation(conversation);
    const mentions = thread === undefined && kind !== 'im';
    this.#workspace = workspace;
    this.#author = author;
    this.#since = workspace.say(conversation, author, `${mentions ? `<@${BOT_USER}> ` : ''}${escape(text)}`, {
      thread,
    });
    this.thread = { conversation, thread: thread ?? this.#since };
    const place = thread ? 'in the same thread' : kind === 'im' ? 'in a direct message' : `in #${name}`;
    speak(this.#nameOf(author), place, `${mentions ? '@JR ' : ''}${text}`);
  }

  /** Waits until the Work is at rest, and prints what the assistant has said since the question or the last press. */
  async answered(): Promise<WorkRecord> {
    const { conversation, thread } = this.thread;
    const work = await this.stage.atRest(this.thread);
    const isNew = ({ ts }: { ts: string }) => ts > this.#since;
    for (const post of this.#workspace.posts(conversation, thread).filter(isNew)) this.#print('in the thread', post);
    for (const { id, kind, members } of this.#workspace.conversations.values()) {
      const [person = ''] = members;
      const place = person === this.#author ? 'by direct message' : `by direct message to ${this.#nameOf(person)}`;
      const aside = kind === 'im' ? this.#workspace.posts(id).filter((post) => !post.thread_ts && isNew(post)) : [];
      for (const post of aside) this.#print(place, post);
    }
    for (const whisper of this.#workspace.whispers.filter(isNew))
      this.#print(`to ${whisper.user === this.#author ? 'the asker' : this.#nameOf(whisper.user)} alone`, whisper);
    return work;
  }

  /** Presses a button on the thread's card, and prints what comes of it. */
  async press(person: string, button: string): Promise<WorkRecord> {
    const { conversation, thread } = this.thread;
    const { sandbox, runtime } = this.stage;
    const card = this.#workspace.posts(conversation, thread).find((post) => buttonsOn(post).length > 0);
    if (!card) throw new Error('The thread has no card');
    const heard = () => this.#workspace.whispers.length + this.#workspace.posts(conversation, thread).length;
    const before = heard();
    this.#since = this.#workspace.nextTs();
    this.#workspace.press(conversation, card.ts, person, button);
    console.log(`${styleText('bold', this.#nameOf(person))} ${styleText('dim', `presses ${button}`)}\n`);
    // A refusal is sent after the press is acknowledged, and leaves nothing pending to wait for.
    await runtime.whileRunning(sandbox.until(() => heard() > before));
    return this.answered();
  }

  #nameOf(account: string): string {
    return this.#workspace.users.get(account)?.real_name ?? account;
  }

  #print(place: string, post: { text: string }): void {
    const named = post.text.replace(/<#(\w+)>/g, (_, id: string) => `#${this.#workspace.conversation(id).name}`);
    const buttons = buttonsOn(post).map(({ text }) => `[${text.text}]`);
    const words = plainText(named, (account) => this.#nameOf(account));
    speak('JR', place, buttons.length > 0 ? `${words}\n\n${buttons.join(' ')}` : words);
  }
}

function speak(name: string, place: string, text: string): void {
  console.log(
    `${styleText('bold', name)} ${styleText('dim', place)}\n${fitted(printable(text).replace(/^(?=.)/gm, '  '))}\n`,
  );
}
