import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { ThreadworkError } from '../errors.js';
import type { Thread } from '../persistence/records.js';
import { MEMBERS, PEOPLE } from '../sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../sandbox/workspace.js';
import { escape } from '../slack/mrkdwn.js';
import { joinAfterDraft, takePostInSilence } from './mishaps.js';
import { SCENES, type Scene } from './scenes.js';
import type { Stage } from './stage.js';

/** Slow enough for a person to see each state, and to act in the middle of one. */
const LATENCY_MS = {
  'conversations.info': 600,
  'conversations.members': 600,
  'chat.postMessage': 400,
  'conversations.replies': 1200,
};
const DEAD_MS = 1500;
/** Slack's own limit. */
const MAX_MESSAGE_CHARS = 40_000;

const Text = z.string().trim().min(1, 'is empty').max(MAX_MESSAGE_CHARS, `is over ${MAX_MESSAGE_CHARS} characters`);
const inRoom = { person: z.string(), room: z.string() };

export const Act = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), ...inRoom, text: Text, thread: z.string().optional() }),
  z.object({ type: z.enum(['add', 'remove']), ...inRoom }),
  z.object({ type: z.literal('scene'), scene: z.string() }),
  z.object({ type: z.literal('drop_response'), armed: z.boolean() }),
  z.object({ type: z.enum(['kill', 'start']) }),
]);
export type Act = z.infer<typeof Act>;

/** What a visitor to the demo can do to the sandbox and to the runtime. */
export class Playground {
  runtime: 'running' | 'starting' | 'stopped' = 'running';
  isPlaying = false;
  /** What befell each conversation, by the sandbox's time. */
  readonly notes: { conversation?: string; ts: string; text: string }[] = [];
  readonly #workspace: Workspace;
  #acts = 0;
  #cancelDrop?: () => void;
  #cancelMishap?: () => void;
  #returning?: Promise<void>;
  #isClosed = false;

  constructor(private readonly stage: Stage) {
    this.#workspace = stage.sandbox.workspace;
    for (const person of Object.values(PEOPLE)) this.#workspace.directWith(person);
    stage.sandbox.latencyMs = LATENCY_MS;
    this.#watchRuntime();
  }

  get version(): string {
    return `${this.#acts}.${this.notes.length}.${this.stage.sandbox.changes}`;
  }

  get dropsNextResponse(): boolean {
    return this.#cancelDrop !== undefined;
  }

  /** Resolves with the thread that it spoke in, if it spoke. */
  async act(act: Act): Promise<Thread | undefined> {
    this.#acts += 1;
    if (act.type === 'say') return this.#say(act.room, act.person, act.text, act.thread);
    if (act.type === 'scene')
      return this.#play(new Map(Object.entries(SCENES)).get(act.scene) ?? refuse('There is no such scene.'));
    if ('room' in act) this.#move(act.type, act.room, act.person);
    else if ('armed' in act) this.#armDrop(act.armed);
    else await (act.type === 'kill' ? this.#kill() : this.#start());
    return undefined;
  }

  /** After this, nothing starts the runtime again. */
  close(): void {
    this.#isClosed = true;
  }

  #say(conversation: string, person: string, typed: string, thread?: string): Thread {
    const { members, messages } = this.#room(conversation, person);
    if (!members.includes(person)) refuse('That person is not in this room.');
    if (thread !== undefined && !messages.some(({ ts, thread_ts }) => ts === thread && !thread_ts))
      refuse('There is no such thread in this room.');
    const text = escape(typed).replace(/(?<![\w.])@JR\b/gi, `<@${BOT_USER}>`);
    const ts = this.#workspace.say(conversation, person, text, { thread });
    return { conversation, thread: thread ?? ts };
  }

  /** One at a time: a scene's mishap must befall its own question, in the room as the scene describes it. */
  async #play(scene: Scene): Promise<Thread> {
    if (this.isPlaying) refuse('Another scene is still playing.');
    this.isPlaying = true;
    try {
      await this.#start();
      await this.stage.quiet().catch(() => refuse('The runtime is not running.'));
      return this.#begin(scene);
    } finally {
      void this.#endScene();
    }
  }

  async #endScene(): Promise<void> {
    const isQuiet = () =>
      this.stage.quiet().then(
        () => true,
        () => false,
      );
    // Its own crash is part of a scene. A visitor's kill ends it.
    while (!this.#isClosed && !(await isQuiet()) && this.#returning) await this.#returning;
    this.#cancelMishap?.();
    this.isPlaying = false;
    this.#acts += 1;
  }

  #begin({ author, conversation, text, mishap }: Scene): Thread {
    const { sandbox } = this.stage;
    for (const person of Object.values(PEOPLE))
      this.#move(MEMBERS[conversation]?.includes(person) ? 'add' : 'remove', conversation, person);
    if (mishap === 'joins') {
      const noteJoin = () => this.#noteMove('add', conversation, PEOPLE.crew);
      this.#cancelMishap = joinAfterDraft(sandbox, conversation, PEOPLE.crew, noteJoin);
    } else if (mishap === 'killed') {
      this.#armDrop(false);
      this.#cancelMishap = takePostInSilence(sandbox, () => void (this.#returning = this.#crashAndReturn()));
    }
    return this.#say(conversation, author, `@JR ${text}`);
  }

  #move(how: 'add' | 'remove', conversation: string, person: string): void {
    const { kind, members } = this.#room(conversation, person);
    if (kind === 'im') refuse('Nobody can join or leave a direct message.');
    if (members.includes(person) === (how === 'add')) return;
    this.#workspace[how === 'add' ? 'join' : 'leave'](conversation, person);
    this.#noteMove(how, conversation, person);
  }

  #armDrop(armed: boolean): void {
    const lose = (drop: () => void) => {
      this.#cancelDrop = undefined;
      this.#note('Slack took that post, and its response was lost.');
      drop();
    };
    this.#cancelDrop?.();
    this.#cancelDrop = armed ? takePostInSilence(this.stage.sandbox, lose) : undefined;
  }

  async #crashAndReturn(): Promise<void> {
    await this.#kill();
    await setTimeout(DEAD_MS);
    await this.#start();
    this.#returning = undefined;
  }

  async #kill(): Promise<void> {
    if (this.runtime !== 'stopped') await this.stage.runtime.kill();
  }

  async #start(): Promise<void> {
    if (this.runtime !== 'stopped' || this.#isClosed) return;
    this.runtime = 'starting';
    this.#acts += 1;
    const started = this.stage.runtime.start();
    this.#watchRuntime();
    // If it ends instead, the watch says so.
    if (!(await started.then(() => true).catch(() => false))) return;
    this.runtime = 'running';
    this.#note('The runtime was started again.');
  }

  #watchRuntime(): void {
    void this.stage.runtime.exited.then(([, signal]) => {
      this.runtime = 'stopped';
      this.#note(signal === 'SIGKILL' ? 'The runtime was killed with SIGKILL.' : 'The runtime stopped by itself.');
    });
  }

  #room(conversation: string, person: string) {
    if (!Object.values(PEOPLE).includes(person)) refuse('There is no such person.');
    return this.#workspace.conversations.get(conversation) ?? refuse('There is no such room.');
  }

  #noteMove(how: 'add' | 'remove', conversation: string, person: string): void {
    this.#note(`${this.#workspace.users.get(person)?.real_name} ${how === 'add' ? 'joined' : 'left'}.`, conversation);
  }

  #note(text: string, conversation?: string): void {
    this.notes.push({ conversation, ts: this.#workspace.nextTs(), text });
  }
}

function refuse(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}
