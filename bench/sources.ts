// What the library costs, for one copy of a folder and for ten: npm run bench:sources -- FOLDER
import { appendFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { systemClock } from '../src/clock.js';
import { openConfig } from '../src/config/config.js';
import { createLog } from '../src/log.js';
import { Library } from '../src/sources/library.js';

const TEAM = ['public', 'team'];
const QUERIES = 200;
const CHANGES = 9;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name a folder of documents: npm run bench:sources -- FOLDER');

async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

function rank(times: number[], share: number): number {
  return Math.round(times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)]! * 10) / 10;
}

async function measure(copies: number) {
  const dir = mkdtempSync(join(tmpdir(), 'threadwork-bench-'));
  const docs = join(dir, 'docs');
  for (let n = 0; n < copies; n += 1) cpSync(folder, join(docs, `copy-${n}`), { recursive: true });
  const files = readdirSync(docs, { recursive: true, encoding: 'utf8' }).filter((name) => /\.\w+$/.test(name));
  writeFileSync(join(docs, 'changing.md'), readFileSync('sample/docs/crew-guide.md'));
  const settings = { owner: 'a', people: { a: {} }, sources: [{ path: 'docs', audience: 'team' }] };
  writeFileSync(join(dir, 'threadwork.yaml'), JSON.stringify(settings));
  const log = createLog('error');
  // The clock stands still, so that the folders are looked over only when the benchmark moves it.
  let now = 0;
  const clock = { ...systemClock, now: () => now };
  const library = new Library({ config: openConfig(join(dir, 'threadwork.yaml'), log), clock, log });
  const search = (query: string) => library.search(TEAM, query, 8);
  const question = (n: number) => `what is our policy on ${basename(files[n % files.length]).replace(/\W|\w+$/g, ' ')}`;

  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();
  await setTimeout(5);
  const indexing = await timed(() => search('first'));
  const times = { search: [] as number[], rescan: [] as number[], change: [] as number[] };
  for (let n = 0; n < QUERIES; n += 1) times.search.push(await timed(() => search(question(n))));
  for (let n = 0; n < CHANGES; n += 1) {
    now += 1000;
    times.rescan.push(await timed(() => search(question(n))));
    appendFileSync(join(docs, 'changing.md'), `\n\nAmendment zq${n}x.\n`);
    now += 1000;
    times.change.push(
      await timed(async () => {
        if ((await search(`zq${n}x`)).length === 0) throw new Error('The change was not found');
      }),
    );
  }
  await setTimeout(5);
  stalls.disable();
  library.close();
  rmSync(dir, { recursive: true });
  return {
    files: files.length,
    'indexing ms': Math.round(indexing),
    'longest stall ms': Math.round(stalls.max / 1e6),
    'search median ms': rank(times.search, 0.5),
    'search p95 ms': rank(times.search, 0.95),
    'with a rescan ms': rank(times.rescan, 0.5),
    'after a change ms': rank(times.change, 0.5),
  };
}

console.table({ 'one copy': await measure(1), 'ten copies': await measure(10) });
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}`);
