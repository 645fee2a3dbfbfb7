import { setTimeout } from 'node:timers/promises';
import { shortId } from '../actors/routing/references.js';
import type { Thread } from '../persistence/records.js';
import { buttonsOn } from '../sandbox/blocks.js';
import { MEMBERS, PEOPLE, TASK_LIST } from '../sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../sandbox/workspace.js';
import { escape } from '../slack/mrkdwn.js';
import { refuse, type Act } from './act.js';
import { homeTabOf } from './home-tab.js';
import { joinAfterDraft, takePostInSilence } from './mishaps.js';
import { SCENES, type Scene } from './scenes.js';
import type { Stage } from './stage.js';
import { TaskList } from './task-list.js';

/** Slow enough for a person to see each state, and to act in the middle of one. */
const LATENCY_MS = {
  'conversations.info': 600,
  'conversations.members': 600,
  'chat.postMessage': 400,
  'conversations.replies': 1200,
};
const DEAD_MS = 1500;

/** What a visitor to the demo can do to the sandbox and to the runtime. */
export class Playground {
  runtime: 'running' | 'starting' | 'stopped' = 'running';
  isPlaying = false;
  /** What befell each conversation, by the sandbox's time. */
  readonly notes: { conversation?: string; ts: string; text: string }[] = [];
  readonly tasks: TaskList;
  readonly #workspace: Workspace;
  #acts = 0;
  #cancelDrop?: () => void;
  #cancelMishap?: () => void;
  #returning?: Promise<void>;
  #isClosed = false;

  constructor(private readonly stage: Stage) {
    this.#workspace = stage.sandbox.workspace;
    this.tasks = new TaskList(this.#workspace.list(TASK_LIST));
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

  /** Resolves with the thread that it spoke or pressed in, if it did. */
  async act(act: Act): Promise<Thread | undefined> {
    this.#acts += 1;
    if (act.type === 'say') return this.#say(act.room, act.person, act.text, act.thread);
    if (act.type === 'scene')
      return this.#play(new Map(Object.entries(SCENES)).get(act.scene) ?? refuse('There is no such scene.'));
    if (act.type === 'press') return this.#press(act.room, act.person, act.message, act.button);
    if ('room' in act) this.#move(act.type, act.room, act.person);
    else if (act.type === 'press_home') this.#pressHome(known(act.person), act.value);
    else if (act.type === 'open_home') this.#workspace.openHome(known(act.person));
    else if ('task' in act) this.#changeByHand(act);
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

  #pressHome(person: string, value: string): void {
    const home = this.#workspace.homes.get(person);
    if (!home || !homeTabOf(home).some(({ button }) => button?.value === value)) refuse('That button is gone.');
    this.#workspace.pressHome(person, value);
  }

  #press(conversation: string, person: string, ts: string, button: string): Thread {
    const { members, messages } = this.#room(conversation, person);
    if (!members.includes(person)) refuse('That person is not in this room.');
    const card = messages.find((message) => message.ts === ts);
    if (!card || !buttonsOn(card).some(({ text }) => text.text === button)) refuse('That message has no such button.');
    if (this.runtime !== 'running')
      refuse('The runtime is not running, and Slack never sends a press twice. Press again once it is back.');
    this.#workspace.press(conversation, ts, person, button);
    return { conversation, thread: card.thread_ts ?? ts };
  }

  #changeByHand(act: Extract<Act, { task: string }>): void {
    if (act.type === 'assign') {
      const todo_assignee = [...new Set(act.people.map(known))];
      this.#note(`“${this.tasks.change(act.task, { todo_assignee })}” was reassigned by hand.`);
    } else {
      const title = this.tasks.change(act.task, { todo_completed: act.done });
      this.#note(`“${title}” was ${act.done ? 'ticked' : 'unticked'} by hand.`);
    }
  }

  /** One at a time: a scene's mishap must befall its own question, in the room as the scene describes it. */
  async #play(scene: Scene): Promise<Thread> {
    if (this.isPlaying) refuse('Another scene is still playing.');
    this.isPlaying = true;
    let thread: Thread | undefined;
    try {
      await this.#start();
      await this.stage.quiet().catch(notRunning);
      const earlier = scene.earlier && (await this.stage.atRest(this.#begin(scene.earlier)).catch(notRunning));
      thread = this.#begin({ ...scene, text: scene.text.replace('{work}', shortId(earlier?.id ?? '')) });
      return thread;
    } finally {
      void this.#endScene(scene, thread);
    }
  }

  async #endScene(scene: Scene, thread?: Thread): Promise<void> {
    const isQuiet = () =>
      this.stage.quiet().then(
        () => true,
        () => false,
      );
    // Its own crash is part of a scene. A visitor's kill ends it.
    while (!this.#isClosed && !(await isQuiet()) && this.#returning) await this.#returning;
    if (thread && this.runtime === 'running' && !this.#isClosed) await this.#playSequel(scene, thread);
    this.#cancelMishap?.();
    this.isPlaying = false;
    this.#acts += 1;
  }

  async #playSequel({ sequel, seat }: Scene, { conversation, thread }: Thread): Promise<void> {
    if (!seat) return;
    if (sequel === 'restarted') {
      await this.#crashAndReturn();
      this.#note('The runtime has been killed and started again.', this.#workspace.directWith(seat.person));
    }
    const card = this.#workspace.posts(conversation, thread).find((post) => buttonsOn(post).length > 0);
    if (sequel !== 'pressed' || !card) return;
    this.#note(`${this.#workspace.users.get(seat.person)?.real_name} pressed Approve.`, conversation);
    this.#workspace.press(conversation, card, seat.person, 'Approve');
  }

  #begin({ author, conversation, text, mishap, task }: Omit<Scene, 'title' | 'point'>): Thread {
    const { sandbox } = this.stage;
    const title = task && this.tasks.reset(task);
    if (title) this.#note(`“${title}” was put back as it was, for the next scene.`);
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
    known(person);
    return this.#workspace.conversations.get(conversation) ?? refuse('There is no such room.');
  }

  #noteMove(how: 'add' | 'remove', conversation: string, person: string): void {
    this.#note(`${this.#workspace.users.get(person)?.real_name} ${how === 'add' ? 'joined' : 'left'}.`, conversation);
  }

  #note(text: string, conversation?: string): void {
    this.notes.push({ conversation, ts: this.#workspace.nextTs(), text });
  }
}

function notRunning(): never {
  return refuse('The runtime is not running.');
}

function known(person: string): string {
  return Object.values(PEOPLE).includes(person) ? person : refuse('There is no such person.');
}
