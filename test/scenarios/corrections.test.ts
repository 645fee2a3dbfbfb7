import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { fail } from '../support/messages-api.js';
import { PEOPLE, PRICE, reveal, ROOMS, startWorld as plainWorld } from '../support/world.js';

const { treasurer, crew } = PEOPLE;
const change = (w, file, from, to) => w.write({ [file]: readFileSync(join(w.dir, file), 'utf8').replace(from, to) });
const corrections = (work) => work.inputs.filter(({ kind }) => kind === 'correction');

async function startWorld(options?) {
  const w = await plainWorld(options);
  w.model.choose = () => 'changed';
  return w;
}

/** Resolves once the thread has had that many inputs of correction, and has dealt with them. */
async function corrected(w, thread, count = 1) {
  await expect.poll(async () => corrections(await w.work(thread)).length).toBe(count);
  return w.atRest(thread);
}

/** Corrects an answer in a thread of its own, which shows that every earlier change has been looked at too. */
async function afterAnotherLook(w) {
  const control = await w.exchange(ROOMS.general, crew, 'When are taxis refunded?');
  change(w, 'docs/crew-guide.md', 'Taxis home', 'Licensed taxis home');
  await corrected(w, control);
}

test('A10: corrected notes of a partly private meeting correct the answer, and a debrief stays an account', async () => {
  const notes = (day, more = '') =>
    `---\nmeeting: m-41\ntitle: Lighting meeting\n---\nThe lighting rig is delivered on ${day}.\n\n${more}` +
    '<!-- audience: finance -->\nThe lighting rig supplier gave us a marzipan discount.\n<!-- /audience -->\n';
  const w = await startWorld({
    files: {
      'docs/meetings/notes.md': notes('Tuesday', 'The lighting rig costs quince.\n\n'),
      'docs/meetings/pat.md':
        '---\nmeeting: m-41\nkind: debrief\nauthor: Pat Producer\n---\nI felt that the lighting rig supplier was unsure.',
    },
  });
  const thread = await w.exchange(ROOMS.general, crew, 'When is the lighting rig delivered?');
  expect(thread.reply).toContain('Tuesday');
  const asAnAccount = /<passage [^\n]*note="[^"\n]*Pat Producer[^"\n]*account[^\n]*>\nI felt/;
  expect(w.model.requests[0]!.prompt).toMatch(asAnAccount);

  // It is collected again under another name, corrected, and with one more line made private.
  w.write({
    'docs/meetings/notes (1).md': notes(
      'Thursday',
      '<!-- audience: finance -->The lighting rig costs quince.<!-- /audience -->\n\n',
    ),
  });
  const { turns } = await corrected(w, thread);
  await w.restart();
  await afterAnotherLook(w);
  expect(w.replies(thread)).toEqual([
    thread.reply,
    expect.stringMatching(/^\*Correction\.\*(?!.*(Tuesday|quince)).*Thursday/s),
  ]);
  expect(w.model.requests[1]!.raw).not.toMatch(/Tuesday|quince/);
  expect(w.model.requests[1]!.prompt).toMatch(asAnAccount);
  expect(w.replies(thread)[1]).toContain('meeting m-41 (debrief by pat producer)');
  expect(JSON.stringify([w.model.requests, w.model.choices, w.sandbox.calls])).not.toContain('marzipan');

  const [before, after] = turns.map(({ evidence }) => evidence.filter(({ source }) => source.includes('m-41')));
  expect(after.map(({ source }) => source).toSorted()).toEqual(before.map(({ source }) => source).toSorted());
  expect(after.filter(({ revision }) => !before.some((old) => old.revision === revision))).toHaveLength(1);
  expect(Object.fromEntries(after.map(({ source, labels }) => [source, labels]))).toEqual({
    'meeting m-41 (notes)': ['team'],
    'meeting m-41 (debrief by pat producer)': ['team'],
  });
});

test('two answers in a thread get one correction, which later turns know of and which is watched in its turn', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  await w.exchange(ROOMS.general, crew, 'When must amplified music stop?', thread);
  change(w, 'docs/sound.md', '16:00', '17:30');
  await corrected(w, thread);
  expect(w.replies(thread).slice(2)).toEqual([expect.stringContaining('17:30')]);
  expect(w.model.requests.at(-1)!.prompt).toMatch(/<message .*sound check.*<message .*amplified music/s);

  change(w, 'docs/sound.md', '17:30', '18:15');
  await corrected(w, thread, 2);
  await w.restart();
  await w.exchange(ROOMS.general, crew, 'Thanks', thread);
  expect(w.replies(thread).slice(3, -1)).toEqual([expect.stringContaining('18:15')]);
  expect(w.model.requests.at(-1)!.raw).toMatch(/^(?!.*(16:00|17:30)).*18:15/s);
});

test('a change that leaves the answer as it was posts nothing, and the answer is still watched', async () => {
  const w = await startWorld();
  w.model.choose = () => 'same';
  const thread = await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  change(w, 'docs/sound.md', 'takes an hour', 'lasts an hour');
  const { turns } = await corrected(w, thread);
  expect([w.replies(thread).length, turns.at(-1).outcome, w.model.choices.length]).toEqual([1, 'silent', 1]);

  w.model.choose = () => 'changed';
  change(w, 'docs/sound.md', '16:00', '17:30');
  await corrected(w, thread, 2);
  expect(w.replies(thread).at(-1)).toContain('17:30');
});

test('a hidden change, a rename and a deleted question start no correction', async () => {
  const w = await startWorld();
  const threads = [
    await w.exchange(ROOMS.general, crew, 'What is the list price?'),
    await w.exchange(ROOMS.general, crew, 'What does the drummer need?'),
  ];
  const deleted = await w.exchange(ROOMS.general, crew, 'What do tickets cost?');
  w.slack.remove(ROOMS.general, deleted.thread);
  await w.acknowledged();
  change(w, 'docs/venue.md', PRICE.finance, '2,900');
  renameSync(join(w.dir, 'docs/sound.md'), join(w.dir, 'docs/audio.md'));
  change(w, 'public/visitors.md', 'cost 45', 'cost 50');
  await afterAnotherLook(w);
  await w.atRest(deleted);
  expect(await Promise.all(threads.map(async (thread) => corrections(await w.work(thread))))).toEqual([[], []]);
  expect([w.replies(deleted).length, w.model.about('tickets').length]).toEqual([1, 1]);
});

test('an answer that the room may no longer read is not corrected there', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.finance, treasurer, PRICE.question);
  w.slack.join(ROOMS.finance, crew);
  change(w, 'docs/venue.md', PRICE.finance, '2,900');
  await corrected(w, thread);
  expect([w.replies(thread).length, w.model.requests.length, w.model.choices.length]).toEqual([1, 1, 0]);
});

test('a change made during downtime is corrected once, through a kill in its turn and another after its post', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  await w.runtime.kill();
  change(w, 'docs/sound.md', '16:00', '17:30');
  const slow = w.model.hold('sound check');
  await w.restart();
  await slow.reached;
  await w.runtime.kill();
  slow.release();
  const posted = new Promise((resolve) => w.sandbox.intercept('chat.postMessage', ({ apply }) => resolve(apply())));
  await w.restart();
  await posted;
  await w.restart();
  await afterAnotherLook(w);
  expect((await corrected(w, thread)).receipts.at(-1)).toMatchObject({ outcome: 'sent', reconciled: true });
  expect(w.replies(thread).slice(1)).toEqual([expect.stringContaining('17:30')]);
});

test('an edited question, a deleted answer and a muted thread get no correction', async () => {
  const w = await startWorld();
  const [edited, deleted, muted] = [
    await w.exchange(ROOMS.general, crew, 'When is the sound check? marzipan'),
    await w.exchange(ROOMS.general, crew, 'When is the sound check?'),
    await w.exchange(ROOMS.general, crew, 'When is the sound check?'),
  ];
  w.slack.change(ROOMS.general, edited.ts, `<@${BOT_USER}> What do tickets cost?`);
  w.slack.remove(ROOMS.general, w.slack.posts(ROOMS.general, deleted.thread)[0]!.ts);
  await w.exchange(ROOMS.general, crew, 'mute', muted);
  change(w, 'docs/sound.md', '16:00', '17:30');
  await afterAnotherLook(w);
  await w.atRest(edited);
  expect([edited, deleted, muted].map((thread) => w.replies(thread).length)).toEqual([1, 0, 2]);
  expect(JSON.stringify([w.model.requests.slice(1), w.model.choices])).not.toContain('marzipan');
});

test('an answer is still corrected after an aside before it was deleted', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.general, crew, 'ping');
  const aside = w.say(ROOMS.general, treasurer, `<@${crew}> marzipan`, thread);
  await w.exchange(ROOMS.general, crew, 'When is the sound check?', thread);
  w.slack.remove(ROOMS.general, aside.ts);
  await w.acknowledged();
  change(w, 'docs/sound.md', '16:00', '17:30');
  await corrected(w, thread);
  expect([w.replies(thread).at(-1), w.model.choices]).toEqual([expect.stringContaining('17:30'), []]);
});

test('a private part is corrected in its own thread, with only what the room could not hear', async () => {
  const w = await startWorld();
  await w.exchange(ROOMS.general, treasurer, PRICE.question);
  const conversation = w.slack.directWith(treasurer);
  const thread = { conversation, thread: w.slack.posts(conversation)[0]!.ts };
  change(w, 'docs/venue.md', PRICE.finance, '2,900');
  await corrected(w, thread);
  expect(w.replies(thread)).toEqual([expect.stringMatching(/^\*Correction(?!.*4,000).*2,900/s)]);
  expect(w.slack.posts(ROOMS.general)).toHaveLength(1);
});

test('with no model, a correction quotes for each of its questions', async () => {
  const w = await startWorld({ config: { model: { provider: 'offline' } } });
  const thread = await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  await w.exchange(
    ROOMS.general,
    crew,
    'How many sets does the band play, and what carpet does the drummer need?',
    thread,
  );
  change(w, 'docs/sound.md', /16:00([^]*)45 minutes/, '17:30$150 minutes');
  await corrected(w, thread);
  expect(w.replies(thread).at(-1)).toMatch(/17:30.*50 minutes/s);
});

test('a correction that the model cannot make leaves no notice in the thread', async () => {
  const w = await startWorld();
  const thread = await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  w.model.script = () => fail(400, 'invalid_request_error');
  change(w, 'docs/sound.md', '16:00', '17:30');
  const { turns } = await corrected(w, thread);
  expect([w.replies(thread).length, turns.at(-1).outcome, reveal(turns[0].draft)]).toEqual([
    1,
    'failed',
    expect.stringContaining('16:00'),
  ]);
});

test('while the configuration is broken, restricted answers wait for it and the others go on', async () => {
  const w = await startWorld();
  w.write({ 'threadwork.yaml': 'owner: [' });
  const held = w.ask(ROOMS.finance, treasurer, PRICE.question);
  await expect.poll(() => w.runtime.log).toContain('configuration_broken');
  expect((await w.exchange(ROOMS.general, crew, 'When is the sound check?')).reply).toContain('16:00');
  expect([w.replies(held), w.model.about(PRICE.question)]).toEqual([[], []]);
  const open = w.ask(ROOMS.general, treasurer, 'What is the ticket revenue?');
  await expect.poll(() => w.replies(open)).toHaveLength(1);
  expect(w.directTo(treasurer)).toEqual([]);
  w.configure({});
  await w.atRest(held);
  expect([w.replies(held), w.directTo(treasurer)]).toEqual([
    [expect.stringContaining(PRICE.finance)],
    [expect.stringContaining('6,750')],
  ]);
});
