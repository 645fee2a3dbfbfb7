import { BIN } from '../../src/sandbox/runtime-process.js';
import { PEOPLE } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_USER, type Json } from '../../src/sandbox/workspace.js';
import { configuration, question } from './folder.js';
import { ANSWER, instantModel } from './model.js';
import { Program } from './program.js';

/** Far longer than any turn, and shorter than a person's patience with a benchmark that hangs. */
const ANSWER_DEADLINE_MS = 60_000;
const TELLING_WORDS = ANSWER.slice(0, ANSWER.indexOf('*'));

export interface Thread {
  channel: string;
  ts?: string;
  asked: number;
}

/** A Slack workspace and a model on loopback, and people who ask the program that connects to them. */
export class Team {
  /** From each event's sending to its acknowledgement. */
  readonly ackMs: number[] = [];
  readonly #sentAt = new Map<string, number>();
  readonly #waiting = new Map<string, (text: string) => void>();

  private constructor(
    readonly slack: Sandbox,
    readonly model: Awaited<ReturnType<typeof instantModel>>,
  ) {
    for (const [name, id] of Object.entries(PEOPLE)) slack.workspace.addUser(id, `Sample ${name}`);
    const keyOf = (event: Json) => `${String(event.type)} ${String(event.ts)}`;
    slack.workspace.prependListener('event', (event) => this.#sentAt.set(keyOf(event), performance.now()));
    slack.socket.onAck = ({ event }) => {
      const key = keyOf(Object(event));
      this.ackMs.push(performance.now() - this.#sentAt.get(key)!);
      this.#sentAt.delete(key);
    };
    slack.intercept(
      'chat.postMessage',
      ({ args, apply, respond }) => {
        respond(apply());
        this.#waiting.get(args.thread_ts!)?.(args.text!);
      },
      { times: Infinity },
    );
  }

  static async start(): Promise<Team> {
    return new Team(await Sandbox.start(), await instantModel());
  }

  /** Resolves once it has connected. */
  async run(file: string, args: string[]): Promise<Program> {
    const { slack, model } = this;
    const before = slack.socket.connections;
    const program = new Program(file, args, { ...slack.env, ...model.env });
    await slack.until(() => slack.socket.connections > before);
    return program;
  }

  /** `threadwork start`, as built. */
  threadwork(config = configuration()): Promise<Program> {
    return this.run(BIN, ['start', '--config', config]);
  }

  room(id?: string): string {
    return this.slack.workspace.open('private', [PEOPLE.producer, PEOPLE.crew], { id });
  }

  thread(channel = this.room()): Thread {
    return { channel, asked: 0 };
  }

  /** Mentions the assistant, and resolves once the model's answer is in the thread. A notice would not be a turn. */
  async ask(thread: Thread): Promise<void> {
    const words = `<@${BOT_USER}> ${question(thread.asked++)}`;
    const ts = this.slack.workspace.say(thread.channel, PEOPLE.crew, words, { thread: thread.ts });
    thread.ts ??= ts;
    let timer: NodeJS.Timeout | undefined;
    const text = await new Promise<string>((resolve) => {
      this.#waiting.set(thread.ts!, resolve);
      timer = setTimeout(resolve, ANSWER_DEADLINE_MS, 'nothing');
    });
    clearTimeout(timer);
    this.#waiting.delete(thread.ts);
    if (!text.includes(TELLING_WORDS)) throw new Error(`A question was answered with: ${text}`);
  }

  /** The calls made since the last time that this was asked, by Slack's method, and `model`. */
  takeCalls(): Map<string, number> {
    const counts = new Map([['model', this.model.calls]]);
    for (const { method } of this.slack.calls.splice(0)) counts.set(method, (counts.get(method) ?? 0) + 1);
    this.model.calls = 0;
    return counts;
  }

  close(): void {
    this.slack.close();
    this.model.close();
  }
}
