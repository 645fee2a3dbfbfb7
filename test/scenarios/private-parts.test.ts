import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { blab, fail, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';

const { founder, treasurer, producer, crew, guest } = PEOPLE;
const isPrivate = ({ prompt }) => prompt.includes('room="a direct message"');

test('who may read more than the room gets the rest by DM, once, and can go on there', async () => {
  const w = await startWorld();
  const posted = new Promise((resolve) =>
    w.sandbox.intercept('chat.postMessage', ({ apply }) => resolve(apply()), {
      when: ({ channel }) => channel!.startsWith('D'),
    }),
  );
  const thread = w.ask(ROOMS.general, treasurer, PRICE.question);
  await posted;
  await w.restart();
  const work = await w.atRest(thread);

  expect(w.directTo(treasurer)).toEqual([
    expect.stringMatching(new RegExp(`^(?!.*4,000).*3,200.*<#${ROOMS.general}>`, 's')),
  ]);
  expect(w.replies(thread)).toEqual([expect.stringMatching(/^(?!.*(3,200|direct|DM|private)).*4,000/s)]);
  expect(w.model.requests.filter((request) => !isPrivate(request) && request.raw.includes(PRICE.finance))).toEqual([]);
  expect([work.inputs.length, work.receipts.length]).toEqual([1, 1]);
  expect(JSON.stringify(work)).not.toMatch(new RegExp(`finance|${w.slack.directWith(treasurer)}`));

  const dm = w.slack.directWith(treasurer);
  await w.restart();
  const followUp = await w.exchange(dm, treasurer, 'And the ceiling?', { thread: w.slack.posts(dm)[0]!.ts });
  expect([followUp.work.id === work.id, followUp.work.sessions.length]).toEqual([false, 1]);
  expect(w.model.requests.at(-1)!.raw).toContain(PRICE.question);
});

test('bank details that a room may not read go to the one in it who may', async () => {
  const w = await startWorld();
  const { reply } = await w.exchange(ROOMS.production, treasurer, "Where do we send the band's payout?");
  expect([reply!.includes('GB33'), w.directTo(treasurer)]).toEqual([false, [expect.stringContaining('GB33')]]);
});

test.each([
  ['a weak match', treasurer, ROOMS.general, 'Can the caterers park a van by the hall on Saturday at noon?'],
  ['someone who may not use DMs', producer, ROOMS.general, "What is the band's payout?"],
  ['someone who may read no more', crew, ROOMS.general, PRICE.question],
  ['a room that may read it all', treasurer, ROOMS.finance, PRICE.question],
])('there is no DM for %s', async (_, person, room, question) => {
  const w = await startWorld();
  const { replies } = await w.exchange(room, person, question);
  expect([replies.length, w.model.requests.length, w.directTo(person)]).toEqual([1, 1, []]);
});

test.each([
  ['has nothing to add', () => use('stay_silent')],
  ['fails', () => fail(400, 'invalid_request_error')],
])('when the private turn %s, nobody hears of it', async (_, move) => {
  const w = await startWorld();
  w.model.script = (request) => (isPrivate(request) ? move() : blab(request));
  const { replies } = await w.exchange(ROOMS.general, treasurer, PRICE.question);
  expect([replies.length, w.model.requests.filter(isPrivate).length, w.directTo(treasurer)]).toEqual([1, 1, []]);
});

test('a permission taken away while the private part is written keeps it back', async () => {
  const w = await startWorld();
  w.model.script = (request) => {
    if (isPrivate(request)) w.configure({ labels: { finance: ['founder'], economics: ['founder'] } });
    return blab(request);
  };
  await w.exchange(ROOMS.general, treasurer, PRICE.question);
  expect([w.model.requests.filter(isPrivate).length, w.directTo(treasurer)]).toEqual([1, []]);
});

test('a passage that was sent by DM is not sent again for a follow-up in that thread', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.general, treasurer, PRICE.question);
  await w.exchange(ROOMS.general, treasurer, 'Is that the price?', thread);
  await w.exchange(ROOMS.general, treasurer, 'What is the ticket revenue?', thread);
  expect(w.directTo(treasurer)).toEqual([expect.stringContaining(PRICE.finance), expect.stringContaining('6,750')]);
});

test('while the room’s answer is unsent, an edit gets its own private part and a stop ends it', async () => {
  const w = await startWorld();
  const isRoom = ({ channel, text }) => channel === ROOMS.general && !text.includes('Stopped');
  const limit = () =>
    w.sandbox.intercept('chat.postMessage', ({ respond }) => respond({}, 429, { 'retry-after': '1' }), {
      when: Object(isRoom),
      times: Infinity,
    });
  const lift = limit();
  const edited = w.ask(ROOMS.general, treasurer, PRICE.question);
  await expect.poll(() => w.directTo(treasurer)).toHaveLength(1);
  w.slack.change(ROOMS.general, edited.ts, `<@${BOT_USER}> What is the ticket revenue?`);
  await w.acknowledged();
  lift();
  await w.atRest(edited);
  expect(w.directTo(treasurer)[1]).toContain('6,750');

  limit();
  let release;
  w.model.script = (request) =>
    isPrivate(request) ? new Promise((resolve) => (release = () => resolve(blab(request)))) : blab(request);
  const stopped = w.ask(ROOMS.general, treasurer, PRICE.question);
  await expect.poll(() => release).toBeDefined();
  w.ask(ROOMS.general, treasurer, 'stop', stopped);
  await w.acknowledged();
  release();
  await w.atRest(stopped);
  expect(w.directTo(treasurer)).toHaveLength(2);
});

test('deleting the question erases its copy too', async () => {
  const w = await startWorld();
  const { thread } = await w.exchange(ROOMS.general, treasurer, `${PRICE.question} marzipan`);
  expect(w.directTo(treasurer)).toHaveLength(1);
  w.slack.remove(ROOMS.general, thread);
  await w.acknowledged();
  expect(await w.stored()).not.toContain('marzipan');
});

test('`why` tells the asker alone what the room can read, who narrows it, and what the last answer used', async () => {
  const w = await startWorld();
  w.slack.changeUser(producer, { real_name: '<!channel> *Pat*', profile: {} });
  const first = await w.exchange(ROOMS.production, founder, 'When is the sound check?');
  const { replies } = await w.exchange(ROOMS.production, treasurer, 'Why', first);
  await w.restart();
  expect([replies.length, w.model.requests.length]).toEqual([1, 1]);
  expect(w.slack.whispers).toMatchObject([{ user: treasurer, thread: first.thread }]);
  expect(w.slack.whispers[0]!.text).toMatch(
    /use `economics`, `public`, `team`.*also hold `finance`.*&lt;!channel&gt; \*Pat\* may not read `finance`.*docs\/sound\.md \(`team`\)/s,
  );
});

test('`why` names no source and no label that the asker may not read', async () => {
  const w = await startWorld();
  const first = await w.exchange(ROOMS.finance, treasurer, 'What is the ticket revenue so far?');
  w.slack.join(ROOMS.finance, guest);
  await w.exchange(ROOMS.finance, guest, 'why', first);
  const { text } = w.slack.whispers.find(({ user }) => user === guest)!;
  expect(text).toContain('Here I can use `public`,');
  expect(text).not.toMatch(/payouts|finance|economics|team/);
});

test('a `why` that cannot be whispered gets a notice, and "why?" is a question for the model', async () => {
  const w = await startWorld();
  w.sandbox.intercept('chat.postEphemeral', ({ respond }) => respond({ ok: false, error: 'fatal_error' }));
  const first = await w.exchange(ROOMS.general, crew, 'why');
  expect(first.replies).toEqual([expect.stringContaining("couldn't send you that privately")]);
  await w.exchange(ROOMS.general, crew, 'why?', first);
  expect(w.model.requests).toHaveLength(1);
});

test('when an app is all that narrows a private room, each asker is told so privately, once', async () => {
  const w = await startWorld();
  w.slack.join(ROOMS.finance, w.slack.addUser('U0DRIVEAP1', 'Sample Drive', { is_bot: true }));
  await w.exchange(ROOMS.finance, treasurer, 'ping');
  await w.restart();
  await w.exchange(ROOMS.finance, treasurer, 'ping again');
  await w.exchange(ROOMS.production, treasurer, 'only a member narrows this room');
  await w.exchange(ROOMS.gala, founder, 'members keep finance out of this one');
  expect(w.slack.whispers.pop()!.text).toContain('Gus Guest (a guest) may not read `team`\n');
  expect(w.slack.whispers).toMatchObject([
    {
      user: treasurer,
      conversation: ROOMS.finance,
      text: expect.stringContaining('Sample Drive (an app) may not read `economics`, `finance`'),
    },
  ]);
});
