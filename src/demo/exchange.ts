import { styleText } from 'node:util';
import type { Thread } from '../persistence/records.js';
import type { WorkRecord } from '../persistence/work-record.js';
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
  readonly #asked: string;
  readonly #author: string;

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
    this.#asked = workspace.say(conversation, author, `${mentions ? `<@${BOT_USER}> ` : ''}${escape(text)}`, {
      thread,
    });
    this.thread = { conversation, thread: thread ?? this.#asked };
    const place = thread ? 'in the same thread' : kind === 'im' ? 'in a direct message' : `in #${name}`;
    speak(workspace.users.get(author)?.real_name ?? author, place, `${mentions ? '@JR ' : ''}${text}`);
  }

  /** Waits until the Work is at rest, and prints what the assistant posted after the question. */
  async answered(): Promise<WorkRecord> {
    const { conversation, thread } = this.thread;
    const work = await this.stage.atRest(this.thread);
    for (const { text } of this.#workspace.posts(conversation, thread).filter(({ ts }) => ts > this.#asked))
      this.#print('in the thread', text);
    const direct = this.#workspace.directWith(this.#author);
    const aside = this.#workspace.posts(direct).filter(({ ts, thread_ts }) => !thread_ts && ts > this.#asked);
    for (const { text } of aside) this.#print('by direct message', text);
    for (const { text } of this.#workspace.whispers.filter(({ ts }) => ts > this.#asked))
      this.#print('to the asker alone', text);
    return work;
  }

  #print(place: string, text: string): void {
    const named = text.replace(/<#(\w+)>/g, (_, id: string) => `#${this.#workspace.conversation(id).name}`);
    speak(
      'JR',
      place,
      plainText(named, (account) => account),
    );
  }
}

function speak(name: string, place: string, text: string): void {
  console.log(`${styleText('bold', name)} ${styleText('dim', place)}\n${printable(text).replace(/^(?=.)/gm, '  ')}\n`);
}
