import pLimit from 'p-limit';
import { z } from 'zod';
import type { Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';
import type { Passage } from '../actors/sources.js';
import type { Clock } from '../clock.js';
import { UNREADABLE } from '../wording/sources.js';
import type { Labelling } from './document.js';
import { FileProblem } from './file-problem.js';
import { FileText } from './file-text.js';
import { Subprocess } from './subprocess.js';
import { fromRows } from './wire.js';

export interface ReadingLimits {
  ms: number;
  heapMb: number;
}

/** Room for a spreadsheet at the size limit. */
export const READING_LIMITS: ReadingLimits = { ms: 120_000, heapMb: 2048 };
/** A process is kept this long for the next file, since starting one costs more than reading most files. */
const IDLE_MS = 30_000;
const AT_ONCE = 3;

export interface Cutting {
  name: string;
  content: Uint8Array | FileText;
  labelling: Labelling;
  clearance: Clearance;
}

export type ReadingJob = { type: 'convert'; name: string; content: Uint8Array } | ({ type: 'cut' } & Cutting);

const Refusal = z.object({ problem: z.string() });

/** Does the work that a bad file could make endless, in processes that can be thrown away. Throws only FileProblems. */
export class Reader {
  readonly #inTurn = pLimit(AT_ONCE);
  readonly #all = new Set<Subprocess<ReadingJob>>();
  readonly #idle = new Map<Subprocess<ReadingJob>, NodeJS.Timeout>();
  #isClosed = false;

  constructor(
    private readonly clock: Clock,
    private readonly limits = READING_LIMITS,
  ) {}

  async convert(name: string, content: Uint8Array): Promise<FileText> {
    return FileText.parse(await this.#inTurn(() => this.#run({ type: 'convert', name, content })));
  }

  async cut(cutting: Cutting): Promise<Labelled<Passage>[]> {
    return fromRows(await this.#inTurn(() => this.#run({ type: 'cut', ...cutting })));
  }

  close(): void {
    this.#isClosed = true;
    for (const subprocess of this.#all) subprocess.stop();
  }

  async #run(job: ReadingJob): Promise<unknown> {
    const [subprocess = new Subprocess<ReadingJob>({ module: 'reader-process', heapMb: this.limits.heapMb })] =
      this.#idle.keys();
    clearTimeout(this.#idle.get(subprocess));
    this.#idle.delete(subprocess);
    this.#all.add(subprocess);
    let isLate = false;
    const cancel = this.clock.after(this.limits.ms, () => {
      isLate = true;
      subprocess.stop();
    });
    const reply = await subprocess
      .ask(job)
      // The process may have been killed for no fault of the file's.
      .catch((error: unknown) => (isLate || this.#isClosed ? Promise.reject(error) : subprocess.ask(job)))
      .catch(() => ({ problem: isLate ? UNREADABLE.tooSlow : UNREADABLE.tooComplex }));
    cancel();
    this.#idle.set(subprocess, setTimeout(() => subprocess.stop(), IDLE_MS).unref());
    const refusal = Refusal.safeParse(reply);
    if (refusal.success) throw new FileProblem(refusal.data.problem);
    return reply;
  }
}
