// How long the list takes with many Works stored: npm run bench:list -- [WORKS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveConsole } from '../src/console/server.js';
import { createLog } from '../src/log.js';
import { openStore } from '../src/persistence/lmdb.js';
import { BIN } from '../src/sandbox/runtime-process.js';
import { Viewer } from '../src/views/viewer.js';
import { storeRequest } from '../test/support/stored-works.js';

const WORKS = Number(process.argv[2] ?? 100_000);
const [UNFINISHED, CHANNELS, PEOPLE, RUNS] = [100, 50, 201, 21];

const dir = mkdtempSync(join(tmpdir(), 'threadwork-bench-'));
const store = await openStore(join(dir, 'data'));
const id = (kind: string, n: number) => `${kind}${String(n).padStart(8, '0')}`;
const now = Date.now();
let work = '';
for (let from = 0; from < WORKS; from += 1000) {
  await store.commit((tables) => {
    for (let n = from; n < Math.min(WORKS, from + 1000); n += 1) {
      const [conversation, author] = [id('C', n % CHANNELS), id('U', n % PEOPLE)];
      const ending = n < UNFINISHED ? 'uncertain_delivery' : 'idle';
      work = storeRequest(tables, { conversation, author, thread: String(n), at: now - n * 60_000, ending });
    }
  });
}

async function median(action: () => unknown, runs = RUNS): Promise<string> {
  const times: number[] = [];
  for (let run = 0; run < runs; run += 1) {
    const began = performance.now();
    await action();
    times.push(performance.now() - began);
  }
  return `${times.toSorted((a, b) => a - b)[runs >> 1]?.toFixed(1)} ms`;
}

const viewer = new Viewer({ store, now: () => now, aliases: () => [] });
const server = await serveConsole({ viewer, version: () => 0, inspectorUrl: '', log: createLog() });
const [origin, token] = server.link.split('/#token=');
const get = (path: string) => async () => {
  const response = await fetch(`${origin}/api/${path}`, { headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
};
const config = join(dir, 'threadwork.yaml');
writeFileSync(config, 'owner: me\npeople: { me: {} }\n');

console.log(`${WORKS} Works, ${UNFINISHED} unfinished. Medians of ${RUNS} requests over loopback, and of 5 commands.`);
console.table({
  'First page': await median(get('works')),
  'A page halfway down': await median(get(`works?after=${now - WORKS * 30_000}-w`)),
  'By state': await median(get('works?state=idle')),
  'By channel and person': await median(get(`works?channel=${id('C', 7)}&person=${id('U', 9)}`)),
  'A filter that nothing matches': await median(get(`works?channel=${id('C', 7)}&person=${id('U', 999)}`)),
  'One Work': await median(get(`works/${work}`)),
  'threadwork works, the whole process': await median(
    () => execFileSync(process.execPath, [BIN, 'works', '--config', config]),
    5,
  ),
});
await server.close();
await store.close();
rmSync(dir, { recursive: true });
