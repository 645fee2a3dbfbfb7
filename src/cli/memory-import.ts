import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { BUILT_IN_LABELS, union } from '../access/labels.js';
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { codeOf, hasCode, ThreadworkError } from '../errors.js';
import { createLog } from '../log.js';
import { importItems } from '../memory/import.js';
import { switchesOf } from '../memory/proof.js';
import { readReview, writeReview } from '../memory/review.js';
import { readSeed } from '../memory/seed.js';
import { openStore } from '../persistence/lmdb.js';
import { FileProblem } from '../sources/file-problem.js';
import { plainText } from '../sources/file-text.js';
import { printable } from '../text.js';

export interface ReviewOptions {
  config: string;
  out?: string;
  author?: string;
}

const MAX_SEED_MB = 1;
const MAX_SEED_ITEMS = 5000;
/** A review says more of each item than its seed did. */
const MAX_REVIEW_MB = 4;

const refusal = (message: string) => new ThreadworkError('bad_usage', printable(message));

export function review(seed: string, options: ReviewOptions): void {
  const { policy } = openConfig(options.config, createLog())();
  const defined = union(BUILT_IN_LABELS, [...policy.keepers.keys()]);
  const seeds = reading(seed, MAX_SEED_MB, (bytes) => readSeed(seed, bytes, defined));
  if (seeds.length === 0) throw refusal(`${seed} holds no items. Write one fact for each bullet, line or row.`);
  if (seeds.length > MAX_SEED_ITEMS)
    throw refusal(`${seed} holds ${seeds.length} items, and the most is ${MAX_SEED_ITEMS}.`);

  const { text, counts } = writeReview(seeds, basename(seed), options.author ?? policy.owner.name, policy);
  const out = options.out ?? join(dirname(options.config), `${parse(seed).name}.review.yaml`);
  try {
    writeFileSync(out, text, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    const why = codeOf(error) === 'EEXIST' ? 'exists, and may hold a review' : `cannot be written (${codeOf(error)})`;
    throw refusal(`${out} ${why}. Name another file with --out.`);
  }
  console.log(
    `Wrote ${out}: ${counts.teamSafe} team-safe, ${counts.restricted} restricted, ${counts.undecided} undecided.\n` +
      'Nothing is imported yet. Read it, set reviewed to true, then give it to threadwork memory apply.',
  );
}

export async function apply(file: string, options: { config: string }): Promise<void> {
  const { policy, memory, dataDir } = openConfig(options.config, createLog())();
  const { write } = switchesOf(memory, dataDir);
  if (write === 'off') throw refusal(`Nothing was imported: memory.write is off in ${options.config}.`);
  if (write === 'unchecked')
    throw refusal('Nothing was imported: run threadwork memory check with these Honcho settings first.');
  const reviewed = reading(file, MAX_REVIEW_MB, (bytes) => readReview(plainText(bytes).markdown, policy));

  const store = await openStore(dataDir).catch((error: unknown) => {
    if (!hasCode(error, 'store_in_use')) throw error;
    throw refusal(
      'Nothing was imported: the runtime is running, and the store has one writer. Stop it, apply again, and start it. It catches up on what it missed.',
    );
  });
  const done = await importItems(store, reviewed, policy, systemClock.now()).finally(() => store.close());
  const notes = [
    [done.relabelled, 'given the audience in this review'],
    [done.present, 'already there'],
    [done.forgotten, 'forgotten since an earlier import, and left out'],
    [reviewed.undecided, 'undecided, and left out'],
  ] as const;
  const rest = notes.filter(([count]) => count > 0).map(([count, what]) => `; ${count} ${what}`);
  console.log(`Added ${done.added}${rest.join('')}.`);
  if (memory.honcho && done.added > 0) console.log('They are copied to Honcho when the runtime starts.');
}

function reading<T>(file: string, mostMb: number, read: (bytes: Uint8Array) => T): T {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new FileProblem('it is not a file');
    if (stats.size > mostMb * 2 ** 20) throw new FileProblem(`it is larger than ${mostMb} MB`);
    return read(readFileSync(file));
  } catch (error) {
    if (error instanceof FileProblem) throw refusal(`${file}${error.line ? `:${error.line}` : ''}: ${error.message}`);
    throw codeOf(error) ? refusal(`${file} cannot be read (${codeOf(error)}).`) : error;
  }
}
