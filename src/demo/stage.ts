import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseDocument } from 'yaml';
import { anthropicAccess, type Environment } from '../config/environment.js';
import { ThreadworkError } from '../errors.js';
import { isClosed } from '../machines/goal-protocol.js';
import { isAtRest } from '../machines/work-protocol.js';
import { viewStore, type StoreView } from '../persistence/lmdb.js';
import type { Thread } from '../persistence/records.js';
import { workRecord, type WorkRecord } from '../persistence/work-record.js';
import { RuntimeProcess } from '../sandbox/runtime-process.js';
import { addSampleTeam } from '../sandbox/sample-team.js';
import { Sandbox } from '../sandbox/sandbox.js';

const SAMPLE = fileURLToPath(new URL('../../sample', import.meta.url));
const POLL_MS = 20;
/** Long enough to add to a job or cancel it, and short enough to watch. */
const AMEND_SECONDS = 8;

export interface StageOptions {
  /** A folder of team material to answer from. */
  sources?: string;
  /** Without a question the scenes are played, and they need the sample documents beside that folder. */
  ask?: string;
  provider: 'offline' | 'anthropic';
}

/** The sandbox with the sample team in it, and a runtime connected to it, in a folder that is thrown away. */
export class Stage {
  readonly runtime: RuntimeProcess;
  readonly configFile: string;
  #store?: Promise<StoreView>;

  private constructor(
    readonly sandbox: Sandbox,
    private readonly directory: string,
    env: Environment,
  ) {
    this.configFile = join(directory, 'threadwork.yaml');
    this.runtime = new RuntimeProcess(sandbox, this.configFile, env);
  }

  static async open(options: StageOptions, env: Environment): Promise<Stage> {
    if (options.sources !== undefined && !existsSync(options.sources)) {
      throw new ThreadworkError('bad_usage', `--sources names ${options.sources}, which does not exist.`);
    }
    const model = options.provider === 'anthropic' ? anthropicAccess(env) : undefined;
    const directory = mkdtempSync(join(tmpdir(), 'threadwork-demo-'));
    layOut(directory, options);
    const sandbox = await Sandbox.start();
    addSampleTeam(sandbox.workspace);
    return new Stage(sandbox, directory, { ANTHROPIC_API_KEY: model?.apiKey, ANTHROPIC_BASE_URL: model?.baseUrl });
  }

  /** The runtime must have been started once. */
  store(): Promise<StoreView> {
    return (this.#store ??= viewStore(join(this.directory, 'data')));
  }

  /** Resolves once every message is saved and every Work is at rest, if only to wait for a review. */
  async quiet(): Promise<void> {
    const store = await this.store();
    for (;;) {
      const isSaved = this.sandbox.socket.unacknowledged.size === 0;
      // A read sees the store as it was when this turn of the event loop began, so it comes after the wait.
      await this.runtime.whileRunning(setTimeout(POLL_MS));
      if (isSaved && store.unfinished.list([]).every((work) => isAtRest(store.works.require([work]).value))) return;
    }
  }

  /** Its goals too have ended, or wait for an answer. */
  async atRest(thread: Thread): Promise<WorkRecord> {
    for (;;) {
      await this.quiet();
      const work = workRecord(await this.store(), thread);
      const isRunning = work?.goals.some(({ state }) => !isClosed(state) && state !== 'blocked');
      if (work && isAtRest(work.state) && !isRunning) return work;
    }
  }

  async close(): Promise<void> {
    await this.runtime.kill();
    this.sandbox.close();
    await (await this.#store)?.close();
    rmSync(this.directory, { recursive: true, force: true });
  }
}

function layOut(directory: string, { sources, provider, ask }: StageOptions): void {
  const config = parseDocument(readFileSync(join(SAMPLE, 'threadwork.yaml'), 'utf8'));
  config.set('model', { provider });
  // With `--ask`, nobody can reply, so the wait is only for show.
  config.setIn(['timing', 'amend_seconds'], ask === undefined ? AMEND_SECONDS : 2);
  if (sources !== undefined && ask !== undefined) config.set('sources', config.createNode([]));
  else cpSync(SAMPLE, directory, { recursive: true, filter: (path) => path !== join(SAMPLE, 'data') });
  if (sources !== undefined) {
    // Linked beside the configuration, the folder is cited by its own name and not by a long way round.
    const own = basename(resolve(sources));
    const isTaken = ['data', 'threadwork.yaml'].includes(own) || existsSync(join(directory, own));
    const name = isTaken ? `your-${own}` : own;
    symlinkSync(resolve(sources), join(directory, name), 'junction');
    config.addIn(['sources'], { path: name, audience: 'team' });
  }
  writeFileSync(join(directory, 'threadwork.yaml'), config.toString());
}
