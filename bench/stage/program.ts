import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const PROBE = new URL('probe.mjs', import.meta.url).href;
const LOG_KEPT = 4000;

const started: ChildProcess[] = [];
process.on('exit', () => started.forEach((child) => child.kill('SIGKILL')));

export const pathOf = (relative: string) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

/** A measured process. It gets `env` and nothing else, and if it ends unasked, so does the benchmark. */
export class Program {
  readonly #child: ChildProcess;
  #log = '';
  #isStopping = false;

  constructor(file: string, args: string[], env: Record<string, string> = {}) {
    const { PROFILE } = process.env;
    const profiling = PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${PROFILE}`] : [];
    const loader = file.endsWith('.ts') ? ['--import', 'tsx'] : [];
    const execArgv = ['--expose-gc', '--import', PROBE, ...loader, ...profiling];
    const child = fork(file, args, { env, execArgv, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    child.stderr!.setEncoding('utf8').on('data', (text) => (this.#log = (this.#log + text).slice(-LOG_KEPT)));
    child.on('close', () => {
      if (!this.#isStopping) throw new Error(`${file} has ended.\n${this.#log}`);
    });
    started.push(child);
    this.#child = child;
  }

  async logged(words: string): Promise<void> {
    while (!this.#log.includes(words)) await once(this.#child.stderr!, 'data');
  }

  /** Sends a message, and resolves with the number that it answers. */
  async ask(message: string | object): Promise<number> {
    this.#child.send(message);
    const [answer] = await once(this.#child, 'message');
    return answer;
  }

  /** After a full collection. */
  async heapMb(): Promise<number> {
    return (await this.ask('heap')) / 2 ** 20;
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#child.kill();
    await once(this.#child, 'close');
  }
}
