import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { casesIn } from '../../bench/irc.js';
import { TOPICS_HERE } from '../../src/actors/routing/ranking.js';
import { JevApi } from '../support/jev-api.js';
import { API_KEY, fail } from '../support/stand-in.js';

/** Each line is a nick, its words, and the lines that it is linked to. */
type Line = [string, string, ...number[]];
const LINES: Line[] = [
  ['ann', 'refunds fail', 0],
  ['bob', 'webhooks are late', 1],
  ['cat', 'ann: which card?', 0],
  ['cat', 'bob: how late?', 1],
  ['ann', 'a visa', 2],
  ['bob', 'an hour', 3],
  ['cat', 'those are one outage', 4, 5],
];

function folderWith(lines: Line[]) {
  const dir = mkdtempSync(join(tmpdir(), 'threadwork-eval-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const log = lines.map(([nick, text], n) => `shop 2020-01-01 [10:${String(n).padStart(2, '0')}:00] <${nick}> ${text}`);
  const links = lines.flatMap(([, , ...parents], n) => parents.map((parent) => `${parent} ${n} - `));
  writeFileSync(join(dir, 'shop.ascii.txt'), log.join('\n'));
  writeFileSync(join(dir, 'shop.annotation.txt'), links.toReversed().join('\n'));
  return dir;
}

function evaluate(model: object | undefined, api?: JevApi, flags: string[] = []) {
  const dir = folderWith(LINES);
  const config = join(dir, 'threadwork.yaml');
  writeFileSync(config, JSON.stringify({ owner: 'a', people: { a: {} }, model }));
  const args = ['--import', 'tsx', 'bench/eval.ts', '--only', 'routing', '--irc', dir, ...flags];
  const env = api ? { TYPESAFE_API_KEY: API_KEY, TYPESAFE_BASE_URL: api.url } : {};
  return new Promise<{ status: unknown; out: string }>((resolve) => {
    execFile(process.execPath, model ? [...args, '--config', config] : args, { env }, (error, out, err) =>
      resolve({ status: error?.code ?? 0, out: (out + err).replace(/ +/g, ' ') }),
    );
  });
}

const JEV = { provider: 'offline', choices: { provider: 'jev' } };

test('a case holds nothing that came after its message', () => {
  const whole = casesIn(folderWith(LINES), 'shop');
  expect(whole).toHaveLength(LINES.length);
  for (let n = 1; n < LINES.length; n += 1) {
    expect(casesIn(folderWith(LINES.slice(0, n)), 'shop')).toEqual(whole.slice(0, n));
  }
});

test("a conversation beyond the router's bound is a miss, and is not left out", () => {
  const starts = Array.from({ length: TOPICS_HERE + 1 }, (_, n): Line => [`nick${n}`, 'help', n]);
  const { continues, topics } = casesIn(folderWith([...starts, ['nick0', 'anyone?', 0]]), 'shop').at(-1)!;
  expect([continues, topics.length, topics.some(({ isRight }) => isRight)]).toEqual([true, TOPICS_HERE, false]);
});

test('each answer of a provider is counted as what it would have done', async () => {
  const api = await JevApi.start();
  const moves = ['none', 'w0', 'w0', 'new', 'unclear', fail(500, 'api_error')];
  api.choose = () => moves.shift();
  const { out } = await evaluate(JEV, api);
  expect(out).toContain('Routing accuracy of jev/jev-latest, held out: 6 messages');
  for (const outcome of ['right Work', 'rightly new', 'wrongly joined', 'wrongly new', 'unclear', 'no answer']) {
    expect(out).toContain(`${outcome} 0.167 (1)`);
  }
  expect(api.choices[1].options).toEqual(['w0', 'w1', 'new', 'none', 'unclear']);
  expect(api.choices[1].question).toMatch(/ann: refunds fail.*<message from="cat">\nann: which card\?/s);
});

test('--limit bounds the requests, and a provider that never answers gets no score', async () => {
  const api = await JevApi.start();
  api.choose = () => fail(500, 'api_error');
  const { status, out } = await evaluate(JEV, api, ['--limit', '2']);
  expect([status, api.choices.length]).toEqual([1, 2]);
  expect(out).toContain('not measured: jev/jev-latest gave no answer');
});

test.each([undefined, { provider: 'offline' }])(
  'with the model %j, accuracy is said not to be measured',
  async (model) => {
    const { status, out } = await evaluate(model);
    expect([status, out]).toEqual([0, expect.stringMatching(/ranked recall@8 1\.000.*accuracy was not measured/s)]);
  },
);
