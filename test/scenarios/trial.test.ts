import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { PEOPLE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;

test('on trial it works for the owner alone. Anyone else gets one explanation, and their words are not kept', async () => {
  const w = await startWorld({ config: { trial: null } });
  const own = await w.exchange(general, founder, 'When is the sound check?');
  expect(own.reply).toContain('16:00');

  const asked = [w.ask(general, crew, 'marzipan'), w.ask(general, crew, 'nougat')];
  asked.push(w.say(w.slack.directWith(treasurer), treasurer, 'praline'));
  w.say(general, producer, 'fudge', asked[0]);
  w.say(general, producer, 'It may move', own);
  await w.atRest(own);
  await w.restart();
  for (const words of ['status', 'why', 'toffee']) w.ask(general, crew, words, own);
  w.slack.change(general, asked[0]!.ts, `<@${BOT_USER}> marzipan, I said`);
  await w.atRest(own);

  const explained = expect.stringContaining('on trial with a few people');
  expect([asked.flatMap(w.replies), w.replies(own).length, w.slack.whispers]).toEqual([[explained, explained], 1, []]);
  expect(w.model.requests).toHaveLength(1);
  expect(await w.stored()).not.toMatch(/marzipan|nougat|praline|fudge|toffee/);

  const home = () => JSON.stringify(w.slack.homes.get(crew));
  w.slack.openHome(crew);
  await expect.poll(home).toContain('on trial');
  expect(home()).not.toContain('badges');

  // Opening it up answers nothing that was turned away.
  w.configure({});
  expect((await w.exchange(general, crew, 'When is the sound check?', asked[1])).reply).toContain('16:00');
  await expect.poll(home).toContain('badges');
  await w.restart();
  await w.atRest(own);
  expect(w.model.requests).toHaveLength(2);
  expect(JSON.stringify(w.model.requests.map(({ raw }) => raw))).not.toMatch(/marzipan|nougat|praline|toffee/);
});

test('a trial takes both its people and its channels, and holds while the configuration is broken', async () => {
  const w = await startWorld({ config: { trial: { people: ['Treasurer'], channels: [finance] } } });
  const replyTo = async (room, person) => {
    const thread = w.ask(room, person, 'When is the sound check?');
    await expect.poll(() => w.replies(thread)).toHaveLength(1);
    return w.replies(thread)[0];
  };
  expect(await replyTo(finance, treasurer)).toContain('16:00');
  expect(await replyTo(w.slack.directWith(treasurer), treasurer)).toContain('16:00');
  expect(await replyTo(general, founder)).toContain("this channel isn't part of it");

  w.write({ 'threadwork.yaml': 'owner: [' });
  expect(await replyTo(general, crew)).toContain('on trial with a few people');
  w.configure({ trial: { people: 'anyone', channels: [general] } });
  expect(await replyTo(general, producer)).toContain('16:00');
  expect(await replyTo(finance, treasurer)).toContain("this channel isn't part of it");
});
