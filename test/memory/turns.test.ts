import { expect, test } from 'vitest';
import { mayCall } from '../../src/mcp/rules.js';
import { FROM_THE_MODEL, openOffice } from './office.js';

test('a message that asks for more than a command reaches the model, which is told the same with memory on or off', async () => {
  const o = await openOffice();
  const requests = [
    'Remember the budget is 5000. Draft the email to the venue.',
    'Remember I am away Friday and move my tasks to Monday',
    'Forget that last part',
    'Forget this: just list the tasks',
  ];
  for (const words of requests) expect(await o.reply('general', 'casey', words)).toContain(FROM_THE_MODEL);
  o.memory = { read: false, write: false };
  for (const words of [...requests, 'Remember that the van is blue', 'Remember this'])
    expect(await o.reply('general', 'casey', words)).toContain(FROM_THE_MODEL);
  for (const words of ['remember: the van is blue', 'forget m0123abcd', 'what do you remember'])
    expect(await o.reply('general', 'casey', words)).toContain('Memory is off');
  expect(o.items()).toEqual([]);
  expect([...new Set(o.requests.map(({ system }) => system))]).toEqual([expect.stringContaining('`remember: <fact>`')]);
});

test('an item that its own room may not hear is forgotten there by ID, by its author or the owner', async () => {
  const o = await openOffice();
  for (const forgetter of ['casey', 'fran']) {
    const { id } = await o.say('ours', 'casey', 'remember we pay IBAN GB33 BUKB 2020 1555 5555 55');
    expect(await o.reply('ours', 'tess', `forget ${id}`)).toContain('I remember no');
    expect(await o.reply('theirs', 'fran', `forget ${id}`)).toContain('I remember no');
    expect(await o.reply('ours', forgetter, `forget ${id}`)).toMatch(/^Forgotten(?!.*GB33)/);
    expect(o.items()).toEqual([]);
  }
});

test("a name that begins like the assistant's is kept whole", async () => {
  const o = await openOffice();
  const kept = await o.say('general', 'casey', '@JR remember @JRivera has the keys');
  expect(await o.reply('general', 'casey', 'what do you remember')).toContain('JRivera has the keys');
  await o.edit(kept, '@JR remember @JRivera has the van');
  expect(await o.reply('general', 'casey', 'what do you remember')).toContain('JRivera has the van');
});

test("a public channel's item goes to the tools that may carry the team's words, and no other item does", async () => {
  const o = await openOffice();
  await o.say('general', 'casey', 'remember the van is blue');
  const { message } = await o.say('ours', 'casey', 'Is the van blue?');
  const { work } = o.store.links.require(['ours', message.thread.thread]);
  const { labels } = o.store.turns.last([work])!.draft!;
  expect(labels).toContain('conversation:all-members');
  const may = (carried, seen) =>
    mayCall({ results: 'public', arguments: [carried] }, { clearance: ['public'], labels: seen }, 'ours');
  expect(may('team', labels)).toBe(true);
  expect(may('public', ['conversation:all-members'])).toBe(false);
  expect(may('team', [...labels, 'owner'])).toBe(false);
  expect(may('team', [...labels, 'conversation:theirs'])).toBe(false);
});
