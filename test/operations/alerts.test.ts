import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { advance, FIRST_QUIET_MS } from '../../src/actors/alerts/episodes.js';
import { survey } from '../../src/actors/alerts/survey.js';
import { office } from './office.js';

test('a broken configuration is told once for each episode, across a restart, and not if it is soon mended', async () => {
  const h = await office();
  h.broken = { line: 7 };
  await h.pass(45);
  h.broken = undefined;
  await h.pass(120);
  expect(h.toOwner()).toEqual([]);

  h.broken = { line: 7 };
  await h.pass(90);
  await h.restart();
  h.broken = { line: 9 };
  await h.pass(3600);
  h.broken = undefined;
  await h.pass(15);
  h.broken = { line: 11 };
  await h.pass(90);
  expect(h.toOwner()).toEqual([expect.stringContaining('line 7'), expect.stringContaining('line 11')]);
});

test('an idle runtime writes nothing, even while a trouble that it has told of lasts', async () => {
  const h = await office();
  h.withheld = ['docs/marzipan.md'];
  await h.ask();
  await h.pass(120);
  const version = h.store.version();
  await h.pass(1200);
  expect([h.toOwner().length, h.store.version()]).toEqual([1, version]);
});

test('a thousand withheld files are one DM with no name, and a later one waits for the quiet to end', async () => {
  const h = await office();
  h.withheld = Array.from({ length: 1000 }, (_, n) => `docs/marzipan-${n}.md`);
  await h.pass(120);
  await h.restart();
  h.withheld.push('docs/marzipan.md');
  await h.pass(600);
  expect(h.toOwner()).toEqual([expect.stringContaining('1,000 files')]);
  await h.pass(360);
  expect(h.toOwner()).toEqual([expect.anything(), expect.stringContaining('1,001 files')]);
  expect(JSON.stringify([h.toOwner(), h.store.episodes.list([])])).not.toContain('marzipan');
});

test('sources that never answer hold up neither the other alerts nor a stop', async () => {
  const h = await office();
  let reads = 0;
  h.readSources = () => new Promise(() => (reads += 1));
  const stop = h.startAlerts();
  const later = (look) => () => (h.clock.advance(15_000), look());
  await expect.poll(later(() => reads)).toBe(1);
  h.broken = { line: 7 };
  await expect.poll(later(h.toOwner)).toEqual([expect.stringContaining('line 7')]);
  await stop();
  expect(reads).toBe(1);
});

test('many uncertain posts are one DM that offers to settle, and giving them up adds none', async () => {
  const h = await office();
  h.send = 'lost';
  for (let n = 0; n < 8; n += 1) await h.ask(`room${n}`);
  h.send = 'sent';
  const ids = h.doubts().map(({ id }) => id);
  await h.pass(150);
  expect(h.toOwner()).toEqual([]);
  await h.pass(60);
  await h.restart();
  await h.pass(720);
  const [alert, ...others] = h.toOwner();
  expect([alert, others]).toEqual([expect.stringMatching(/^8 requests are stuck[^]*and 3 more/), []]);
  expect(ids.filter((id) => alert!.includes(`settle ${id} again`))).toHaveLength(5);
  expect(alert).not.toMatch(/door|room/i);
  expect(h.inRoom()).toEqual(Array(8).fill(expect.stringContaining('please ask again')));
});

test('a post that is lost at every try is told of once, though each try has a new ID', async () => {
  const h = await office();
  Object.assign(h, { send: 'lost', beforeFind: () => false });
  await h.ask();
  await h.pass(240);
  expect(h.toOwner()).toEqual([expect.stringContaining('1 request is stuck')]);
  await h.pass(1000);
  Object.assign(h, { send: 'sent', beforeFind: () => true });
  await h.pass(720);
  expect([h.toOwner().length, h.store.unfinished.list([])]).toEqual([1, []]);
});

test('a request is told once though its notice is uncertain too, and again if it sticks after a verdict', async () => {
  const h = await office();
  h.send = 'lost';
  await h.ask();
  await h.pass(1080);
  const [notice, answer] = h.doubts();
  expect([h.toOwner().length, notice!.stage, answer!.stage]).toEqual([1, 'open', 'ended']);
  await h.command(`settle ${notice!.id} again`);
  await h.pass(150);
  expect(h.toOwner().slice(1)).toEqual([expect.stringContaining(`settle ${h.doubts()[0]!.id} again`)]);
});

test('what waits for the link, the configuration or a pause is not told as stuck until it outlasts them', async () => {
  const h = await office();
  h.send = 'offline';
  await h.ask();
  for (const [cause, on, off] of [
    ['isOnline', false, true],
    ['isHeld', true, false],
    ['broken', {}, undefined],
  ] as const) {
    Object.assign(h, { [cause]: on });
    await h.pass(300);
    Object.assign(h, { [cause]: off });
    await h.pass(30);
  }
  expect(h.toOwner()).toEqual([expect.stringContaining('configuration')]);
  await h.pass(60);
  expect(h.toOwner().slice(1)).toEqual([expect.stringMatching(/1 request is stuck[^]*isn't getting through/)]);
});

test('a request that is given up with no alert before it still gets its own DM', async () => {
  const h = await office();
  Object.assign(h, { send: 'lost', isHeld: true });
  await h.ask();
  h.send = 'sent';
  await h.pass(720);
  expect(h.toOwner()).toEqual([expect.stringContaining('I gave up')]);
});

test('a Work that is set aside is listed as damaged, and has only its own DM', async () => {
  const h = await office();
  h.send = 'lost';
  await h.ask();
  const { work, input, key } = h.doubts()[0]!;
  h.send = 'sent';
  await h.store.commit(({ effects }) => effects.remove([work, input, key]));
  await h.pass(300);
  expect(h.toOwner()).toEqual([expect.stringContaining('set it aside')]);
  const { stuck } = survey({ store: h.store, now: h.clock.now(), stuckMs: 120_000 });
  expect(stuck).toMatchObject([{ id: work, reason: 'damaged' }]);
});

test('a failing model makes a Work or a goal stuck, and waiting for a turn or a long one does not', async () => {
  const { store, clock } = await office();
  const [at, waiting] = [clock.now() - 3_600_000, { waitMs: 30_000, counted: false }];
  const context = { queue: [], input: 'm', claims: 1, effects: [], attempt: 3, waits: 1, stalledMs: 0, settled: false };
  await store.commit((tables) => {
    const took = (id, events) =>
      events.forEach((event, number) => {
        const step = { number, at, event, from: '', to: '', via: [], pending: 1, receipts: [], checks: [] };
        tables.steps.put([id, number], step);
      });
    for (const [id, value, wait, more] of [
      ['wfailing', 'queued', waiting],
      ['wheld', 'queued', null],
      ['wlong', 'in_turn', null],
      // It waited out an outage, which spends no claim, and its first real turn is a long one.
      ['wback', 'in_turn', null, { waits: 20 }],
      ['wrelapsing', 'in_turn', null, { waits: 3, claims: 4 }],
    ] as const) {
      const its = { ...context, proposals: [], waiting: wait, ...more };
      tables.works.put([id], { status: 'active', value, context: its });
      tables.unfinished.put([id], id);
      tables.snags.put([id], at);
      took(id, ['retry_later']);
    }
    const retries = ['retry_later', 'due', 'claim', 'retry_later', 'due', 'claim', 'retry_later'];
    for (const [id, events] of Object.entries({ gfailing: retries, gasking: [...retries, 'asked'] })) {
      const state = { attempt: 3, runs: 1, stalls: 0, waiting };
      tables.goalStates.put([id], { status: 'active', value: 'scheduled', context: state });
      tables.openGoals.put([id], id);
      took(id, events);
    }
  });
  expect(survey({ store, now: clock.now(), stuckMs: 120_000 })).toMatchObject({
    pending: 5,
    stuck: ['wfailing', 'wrelapsing', 'gfailing'].map((id) => ({ id, reason: 'model', since: at })),
  });
});

test('however troubles come and go, none is told twice while it lasts, and an unbroken day gets few alerts', () => {
  const looks = fc.array(fc.uniqueArray(fc.nat(30).map(String), { minLength: 1 }), { minLength: 96, maxLength: 96 });
  const property = fc.property(looks, (sightings) => {
    let episode;
    let [told, alerts] = [new Set<string>(), 0];
    for (const [index, marks] of sightings.entries()) {
      told = new Set(marks.filter((mark) => told.has(mark)));
      const sighting = { present: new Set(marks), ripe: marks, isBrewing: told.size < marks.length };
      const next = advance(episode, sighting, index * FIRST_QUIET_MS);
      expect(next.fresh.filter((mark) => told.has(mark))).toEqual([]);
      for (const mark of next.fresh) told.add(mark);
      alerts += Math.sign(next.fresh.length);
      episode = next.episode;
    }
    expect(alerts).toBeGreaterThan(0);
    expect(alerts).toBeLessThanOrEqual(7);
  });
  fc.assert(property);
});
