import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Verdicts } from '../../src/actors/alerts/verdicts.js';
import { commandIn } from '../../src/tools/commands.js';
import { office } from './office.js';

const ANSWER = expect.stringContaining('Doors open at seven');

/** One answer of unknown outcome, which no read can settle. Later posts would go through. */
async function inDoubt(fate: 'lost' | 'unconfirmed') {
  const h = await office();
  h.send = fate;
  await h.ask();
  await h.pass(30);
  h.send = 'sent';
  const { id, work, input, key } = h.doubts()[0]!;
  return Object.assign(h, { id, receipt: () => h.store.receipts.get([work, input, key]) });
}

test('`sent` survives a restart, stands against a second verdict, and posts nothing', async () => {
  const h = await inDoubt('unconfirmed');
  expect(await h.command('settle')).toContain(`settle ${h.id} again`);
  expect(await h.command(`settle ${h.id} sent`)).toContain('as sent');
  expect(await h.command(`settle ${h.id} again`)).toContain('That stands');
  await h.restart();
  await h.pass(30);
  expect(h.receipt()).toMatchObject({ outcome: 'sent', settled: { as: 'sent', by: h.owner } });
  expect([h.inRoom(), h.store.doubts.list([]), h.store.snags.list([])]).toEqual([[ANSWER], [], []]);
});

test('`again` sends once, and its ID does not name the next try', async () => {
  const h = await inDoubt('lost');
  h.send = 'lost';
  await h.command(`settle ${h.id} again`);
  await h.pass(60);
  h.send = 'sent';
  expect(await h.command(`settle ${h.id} again`)).toContain('That stands');
  await h.pass(60);
  expect(h.inRoom()).toEqual([]);

  await h.command(`settle ${h.doubts()[0]!.id} again`);
  await h.pass(60);
  expect([h.inRoom(), h.store.doubts.list([])]).toEqual([[ANSWER], []]);
  expect(h.receipt()).toMatchObject({ outcome: 'sent', settled: { as: 'again', by: h.owner } });
});

test('`again` does not repeat a post that can be found after all', async () => {
  const h = await inDoubt('unconfirmed');
  await h.command(`settle ${h.id} again`);
  h.beforeFind = () => false;
  await h.pass(60);
  expect(h.inRoom()).toEqual([ANSWER]);
  expect(h.receipt()).toEqual(expect.objectContaining({ reconciled: true }));
  expect(h.receipt()!.settled).toBeUndefined();
});

test('`again` is rechecked: someone who has joined since does not get the draft', async () => {
  const h = await inDoubt('lost');
  h.venue.readers.push(Object({ account: 'U0SAMPLE09', standing: 'external' }));
  await h.command(`settle ${h.id} again`);
  await h.pass(60);
  expect(h.inRoom()).toEqual([expect.not.stringContaining('seven')]);
});

test('`drop` wins over a read that was under way and would have had it resent, and the asker is told', async () => {
  const h = await inDoubt('lost');
  const release = await new Promise<(fails: boolean) => void>((reached) => {
    h.beforeFind = () => new Promise(reached);
    h.clock.advance(30_000);
  });
  await h.command(`settle ${h.id} drop`);
  h.beforeFind = () => false;
  release(false);
  await h.pass(60);
  expect([h.inRoom(), h.toOwner()]).toEqual([[expect.stringContaining('Please ask again')], []]);
  expect(h.receipt()).toMatchObject({ outcome: 'dropped', settled: { as: 'drop' } });
});

test('`again` does not repeat a post that a read under way has found, though no later read works', async () => {
  const h = await inDoubt('unconfirmed');
  const release = await new Promise<(fails: boolean) => void>((reached) => {
    h.beforeFind = () => new Promise(reached);
    h.clock.advance(30_000);
  });
  await h.command(`settle ${h.id} again`);
  h.beforeFind = () => true;
  release(false);
  await h.pass(90);
  expect([h.inRoom(), h.store.doubts.list([])]).toEqual([[ANSWER], []]);
});

test('one that has ended is never resent, and its receipt can be put right once', async () => {
  const h = await inDoubt('unconfirmed');
  await h.pass(720);
  expect([h.receipt()!.outcome, h.doubts()]).toMatchObject(['unknown', [{ id: h.id, stage: 'ended' }]]);
  expect(await h.command(`settle ${h.id} again`)).toContain("won't resend");
  expect(await h.command(`settle ${h.id} sent`)).toContain('Noted');
  expect(await h.command(`settle ${h.id} drop`)).toContain('changed nothing');
  await h.pass(30);
  expect(h.receipt()).toMatchObject({ outcome: 'sent', settled: { as: 'sent', by: h.owner } });
  expect(h.inRoom()).toEqual([ANSWER, expect.stringContaining("can't tell")]);
});

test('only the owner settles, only by DM, and only with a plain verdict', async () => {
  const h = await inDoubt('lost');
  const inChannel = { direct: false, thread: { conversation: 'lobby', thread: 't' } };
  const treasurer = { author: 'U0SAMPLE02' };
  const refusals = [
    await h.command(`settle ${h.id} drop`, inChannel),
    await h.command(`settle ${h.id} drop`, treasurer),
    await h.command('settle d00000000 drop', treasurer),
  ];
  expect(refusals).toEqual(Array(3).fill(expect.stringContaining('Only my owner')));
  for (const unclear of ['', 'not sent', 'sent or drop'])
    expect(await h.command(`settle ${h.id} ${unclear}`)).toContain('changed nothing');
  expect(h.doubts()).toMatchObject([{ id: h.id }]);
  expect(await h.command(`Please SETTLE \`${h.id.toUpperCase()}\` as *sent*.`)).toContain('as sent');
});

test('a sentence that only begins with "settle" is not the command', () => {
  const words = fc.array(fc.constantFrom('the', 'invoice', 'debt', 'deadbeef', 'sent', 'again', '2027'), {
    minLength: 1,
  });
  fc.assert(
    fc.property(words, (rest) => {
      expect(commandIn(`settle ${rest.join(' ')}`, 'JR')).toBeUndefined();
    }),
  );
});

test.each([
  ['drop', 'write_settled', 'write_settled'],
  ['drop', 'cannot_tell', 'gave_up'],
  ['again', 'write_settled', 'absent'],
])('`%s` on a write whose read gives %s ends in %s', async (as, read, ending) => {
  const h = await inDoubt('lost');
  const { work, input, key } = h.doubts()[0]!;
  await h.command(`settle ${h.id} ${as}`);
  const asWrite = { ...h.store.effects.require([work, input, key]), write: {}, request: {} };
  const store = Object({ doubts: h.store.doubts, effects: { require: () => asWrite } });
  const run = async ({ type }) => Object({ result: { type: type === 'find' ? read : 'gave_up' } });
  const verdicts = new Verdicts({ store, channel: h.venue.channel, clock: h.clock, settleMs: 1 });
  const job = Object({ work, input, context: h.store.works.require([work]).context });
  expect(await verdicts.around(run)({ type: 'find' }, job)).toMatchObject({ result: { type: ending } });
});
