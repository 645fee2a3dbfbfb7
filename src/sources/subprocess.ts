import { fork, type ChildProcess } from 'node:child_process';
import { z } from 'zod';
import { withoutText } from '../log.js';

const Message = z.union([
  z.object({ id: z.int(), failure: z.looseObject({}) }),
  z.object({ id: z.int(), items: z.array(z.unknown()) }),
  z.object({ id: z.int(), reply: z.unknown() }),
  z.object({ warning: z.string() }),
]);
type Message = z.infer<typeof Message>;
const Messages = z.compile(z.array(Message));

/** A long list is sent in parts, since taking in one message blocks for as long as it is large. */
const ITEMS_PER_MESSAGE = 500;
const CALLS_PER_MESSAGE = 16;

interface Call {
  /** The earlier parts of a list. */
  items: unknown[];
  resolve(reply: unknown): void;
  reject(error: Error): void;
}

export interface SubprocessOptions {
  /** A module of this folder that calls `serve`. */
  module: string;
  heapMb?: number;
  onWarning?: (warning: string) => void;
  /** A request threw. `failure` is the error without its text. */
  onFailure?: (failure: object) => void;
}

/**
 * A process that answers requests. It starts when it is first asked, and again after it has died, and it keeps this
 * process alive only while an answer is due. It is no worker thread, since one of those that runs out of memory can
 * take the whole process with it.
 */
export class Subprocess<Request> {
  #running?: { child: ChildProcess; waiting: Map<number, Call>; send: (asked: object) => void };
  #lastId = 0;

  constructor(private readonly options: SubprocessOptions) {}

  ask(request: Request): Promise<unknown> {
    const { child, waiting, send } = (this.#running ??= this.#start());
    const id = (this.#lastId += 1);
    return new Promise((resolve, reject) => {
      waiting.set(id, { items: [], resolve, reject });
      child.ref();
      child.channel?.ref();
      send({ id, request });
    });
  }

  /** Rejects whatever is still waiting. */
  stop(): void {
    this.#running?.child.kill('SIGKILL');
    this.#running = undefined;
  }

  #start() {
    const { module, heapMb, onWarning, onFailure } = this.options;
    // Always the built module, even when this one runs from source. It gets no tokens, and cannot write to the log.
    const child = fork(new URL(`../../dist/sources/${module}.js`, import.meta.url), {
      execArgv: heapMb ? [`--max-old-space-size=${heapMb}`] : [],
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    const waiting = new Map<number, Call>();
    const end = (error: Error) => {
      if (this.#running?.child === child) this.stop();
      for (const call of waiting.values()) call.reject(error);
      waiting.clear();
    };
    child.on('error', end);
    child.on('exit', (status, signal) => end(Object.assign(new Error(`${module} ended`), { code: signal ?? status })));
    const take = (message: Message) => {
      if ('warning' in message) return onWarning?.(message.warning);
      const call = waiting.get(message.id);
      if ('items' in message) return void call?.items.push(...message.items);
      waiting.delete(message.id);
      if ('failure' in message) {
        onFailure?.(message.failure);
        call?.reject(new Error(`${module} could not answer`));
      } else call?.resolve(Array.isArray(message.reply) ? call.items.concat(message.reply) : message.reply);
      if (waiting.size > 0) return;
      child.unref();
      child.channel?.unref();
    };
    child.on('message', (received) => Messages.parse(received).forEach(take));
    const send = inBatches<object>((batch) => {
      try {
        child.send(batch);
      } catch (cause) {
        // No caller is here to catch it. A child that found no file descriptor, for one, has no `send`.
        end(new Error(`${module} could not be asked`, { cause }));
      }
    });
    return { child, waiting, send };
  }
}

/** The other end. It lasts exactly as long as its parent, which may still need it while stopping after a Ctrl-C. */
export function serve(answer: (request: never) => Promise<unknown>): void {
  process.on('SIGINT', () => {}).on('SIGTERM', () => {});
  process.on('disconnect', () => process.exit());
  process.on('message', (batch: { id: number; request: never }[]) => {
    for (const { id, request } of batch) {
      answer(request).then(
        (reply) => {
          while (Array.isArray(reply) && reply.length > ITEMS_PER_MESSAGE)
            process.send?.([{ id, items: reply.splice(0, ITEMS_PER_MESSAGE) }]);
          tellParent({ id, reply });
        },
        (error: unknown) => tellParent({ id, failure: { ...withoutText(error) } }),
      );
    }
  });
}

export const tellParent = inBatches<Message>((batch) => process.send?.(batch));

/** A message between processes costs far more than what is in it, so those of one pass of the event loop share one. */
function inBatches<T>(send: (batch: T[]) => void): (item: T) => void {
  const batch: T[] = [];
  const flush = () => {
    if (batch.length > 0) send(batch.splice(0));
  };
  return (item) => {
    if (batch.push(item) === 1) setImmediate(flush);
    // The other side can then start on these, while this one is still busy.
    else if (batch.length === CALLS_PER_MESSAGE) flush();
  };
}
