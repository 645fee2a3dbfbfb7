import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { threadwork } from '../support/command.js';
import { HONCHO_KEY, HonchoApi } from '../support/honcho-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const SEED = 'Fact,Audience,Author\nThe kiln is hot,team,producer\nThe kiln costs 8250,finance,\nThe kiln is old,,\n';

const runIn =
  (world, env = {}) =>
  (...args) =>
    threadwork(['memory', ...args, '--config', world.configFile], { env });
const refused = (words) => ({ status: 1, err: expect.stringMatching(new RegExp(`^threadwork: .*${words}.*\n$`)) });

test('a seed is imported through its review, once, and what was forgotten stays so', async () => {
  const world = await startWorld({ files: { 'seed.csv': SEED }, start: false });
  const [run, review] = [runIn(world), join(world.dir, 'seed.review.yaml')];
  expect((await run('review', join(world.dir, 'seed.csv'))).out).toContain('1 team-safe, 1 restricted, 1 undecided');
  expect(await run('review', join(world.dir, 'seed.csv'))).toMatchObject(refused('exists'));
  expect(await run('apply', review)).toMatchObject(refused('memory.write is off'));
  world.configure({ memory: { read: true, write: true } });
  expect(await run('apply', review)).toMatchObject(refused('yaml:\\d+: read the items'));
  expect(existsSync(join(world.dir, 'data'))).toBe(false);

  world.write({ 'seed.review.yaml': readFileSync(review, 'utf8').replace('reviewed: false', 'reviewed: true') });
  expect((await run('apply', review)).out).toBe('Added 2; 1 undecided, and left out.\n');
  await world.restart();
  expect(await run('apply', review)).toMatchObject(refused('Stop it, apply again'));
  const { reply } = await world.exchange(ROOMS.general, PEOPLE.crew, 'Tell me of the kiln');
  expect(reply).toMatch(/^(?![^]*(?:8250|is old))[^]*is hot[^]*\(producer on /);
  expect((await world.exchange(ROOMS.finance, PEOPLE.treasurer, 'Tell me of the kiln')).reply).toContain('8250');
  expect((await world.exchange(ROOMS.general, PEOPLE.producer, 'forget the kiln is hot')).reply).toContain('Forgotten');
  await world.runtime.kill();
  expect((await run('apply', review)).out).toMatch(/^Added 0; 1 already there; 1 forgotten/);
}, 120_000);

test('a failed check exits non-zero and takes its proof away', async () => {
  const api = await HonchoApi.start();
  const memory = { write: true, honcho: { url: api.url, workspace: 'sample' } };
  const world = await startWorld({ config: { memory }, start: false });
  const decoy = await HonchoApi.start();
  const run = runIn(world, { HONCHO_API_KEY: HONCHO_KEY, HONCHO_URL: decoy.url, HONCHO_WORKSPACE_ID: 'other' });
  expect(await runIn(world)('check')).toMatchObject(refused('HONCHO_API_KEY is not set'));
  expect(await runIn(world, { HONCHO_API_KEY: 'wrong' })('check')).toMatchObject(refused('status 401'));
  expect(await run('check')).toMatchObject({ status: 0, out: expect.stringContaining('ok     Nothing was derived') });
  expect(await run('apply', 'missing.yaml')).toMatchObject(refused('cannot be read'));

  api.ignores = ['reasoning'];
  expect(await run('check')).toMatchObject({ status: 1, out: expect.stringContaining('FAILED Nothing was derived') });
  expect(await run('apply', 'missing.yaml')).toMatchObject(refused('threadwork memory check'));
  expect(decoy.requests).toEqual([]);
}, 120_000);
