import { expect, test } from 'vitest';
import { say } from '../support/messages-api.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';
import { inOrder, lookingAt } from './looking.js';

const { treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;

/** A thread in #finance that the model has joined to one in #general. */
async function joined() {
  const w = await startWorld();
  w.model.script = () => say('Noted.');
  const first = await w.exchange(general, crew, 'marzipan');
  const [id, short] = [first.work.id, first.work.id.slice(0, 9)];
  w.model.route = () => say(JSON.stringify({ choice: short, reason: 'Both are about sweets.' }));
  const second = await w.exchange(finance, treasurer, 'nougat');
  return { w, id, short, first, second, ...lookingAt(w) };
}

test('a choice is told with its candidates and its reads, and its summaries and reason only with text', async () => {
  const { w, short, first, run } = await joined();
  const [plain, json, withText] = await Promise.all(
    [[], ['--json'], ['--show-text']].map((flags) => run('show', short, ...flags)),
  );
  expect(plain).toMatch(
    inOrder(
      'Where #general',
      'Where #finance',
      'The thread is a Work of its own',
      'Tess Treasurer asked',
      'The thread joins this Work. Decided by a model',
      `Candidate 1 ${short} in #general`,
      'Read 1 stored message, 1 other conversation',
    ),
  );
  expect(`${plain}${json}`).not.toMatch(/marzipan|nougat|sweets/);
  expect(withText).toMatch(inOrder('Reason Both are about sweets.', 'Candidate 1', 'marzipan', 'Read 1'));

  w.slack.remove(general, first.ts);
  await w.atRest(first);
  expect(await run('show', short, '--show-text', '--json')).not.toMatch(/marzipan|sweets/);
});

test('a joined Work is found by each of its rooms and links, and the merged one only by its state', async () => {
  const { id, short, first, second, run, json, listed } = await joined();
  const filters = [[], ['--channel', general], ['--channel', finance], ['--channel', general, '--person', crew]];
  expect(await Promise.all(filters.map((filter) => listed(...filter)))).toEqual(filters.map(() => [id]));
  expect(await listed('--channel', finance, '--person', crew)).toEqual([]);
  for (const { conversation, ts } of [first, second])
    expect((await json('show', `https://a.slack.com/archives/${conversation}/p${ts.replace('.', '')}`)).id).toBe(id);

  const { works, attention } = await json('works', '--state', 'merged', '--channel', finance);
  expect([works, attention]).toMatchObject([[{ state: 'merged', mergedInto: id }], 0]);
  expect(await run('show', works[0].id)).toMatch(
    inOrder(`Merged into ${id}`, 'Tess Treasurer asked', `The thread joins Work ${short}`, 'in_turn -> merged'),
  );
});

test('what `separate` moves reads as neither deleted nor failed, and is listed with its new Work alone', async () => {
  const { w, id, second, run, json, listed } = await joined();
  w.say(finance, treasurer, 'separate', second);
  const own = await w.atRest(second);
  const [left, arrived] = await Promise.all([run('show', id), run('show', own.id)]);
  expect(left).toMatch(inOrder('since moved', `Moved to ${own.id.slice(0, 9)}`, 'Its thread is separated'));
  expect(arrived).toMatch(inOrder('dealt with before its thread came', 'Decided by the command "separate"'));
  expect(left + arrived).not.toMatch(/deleted|given up|no longer wanted|Attention/);
  expect([await listed('--channel', finance), await listed('--person', treasurer)]).toEqual([[own.id], [own.id]]);
  expect((await json('show', own.id, '--show-text')).subject).toContain('nougat');
  expect(await json('show', id)).toMatchObject({ conversations: [{ id: general }], threads: [{}] });
});

test('a question of which thread was meant is told once, and follows its thread', async () => {
  const { w, short, run } = await joined();
  w.model.route = () => 'unclear';
  const vague = await w.exchange(general, producer, 'that thing');
  const asking = await run('show', vague.work.id);
  expect(asking).toMatch(inOrder('It is unclear', 'The question of which thread was meant was posted'));
  expect(asking.match(/It is unclear/g)).toHaveLength(1);
  w.say(general, producer, '1', vague);
  await w.atRest(vague);
  expect(await run('show', short)).toMatch(inOrder('It is unclear', 'Decided by the answer to which one was meant'));
});
