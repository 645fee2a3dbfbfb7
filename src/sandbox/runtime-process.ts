import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../config/environment.js';
import type { Sandbox } from './sandbox.js';

export const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** `threadwork start` as a process of its own, connected to a sandbox, so that it can really be killed. */
export class RuntimeProcess {
  /** All that it has logged, across restarts. */
  log = '';
  /** The latest process's exit status and signal, once it has gone. */
  exited: Promise<unknown[]> = Promise.resolve([]);
  #child?: ChildProcess;

  /** The process gets `env` and the sandbox's tokens, and nothing else from this one's environment. */
  constructor(
    private readonly sandbox: Sandbox,
    private readonly configFile: string,
    private readonly env: Environment = {},
  ) {}

  /** Resolves once it has connected. */
  async start(): Promise<void> {
    const { sandbox } = this;
    const before = sandbox.socket.connections;
    const env = { ...sandbox.env, ...this.env };
    this.#child = spawn(process.execPath, [BIN, 'start', '--config', this.configFile], {
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#child.stderr?.setEncoding('utf8').on('data', (text: string) => (this.log += text));
    this.exited = once(this.#child, 'close');
    await this.whileRunning(sandbox.until(() => sandbox.socket.connections > before));
  }

  /** Waits for something that only a running process can bring about. */
  whileRunning<T>(awaited: Promise<T>): Promise<T> {
    const ended = this.exited.then(() =>
      Promise.reject(new Error(`The runtime has stopped.\n${this.log.slice(-2000)}`)),
    );
    return Promise.race([awaited, ended]);
  }

  /** Resolves with its exit status, once it has gone. */
  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<unknown> {
    this.#child?.kill(signal);
    const [status] = await this.exited;
    return status;
  }
}
