import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ENTRIES_SHOWN } from '../../src/actors/digest/posts.js';
import { ROOM_REACH } from '../../src/actors/digest/rooms.js';
import { MAX_ROOMS } from '../../src/actors/digest/survey.js';
import { putFollowUp } from '../../src/actors/follow-ups/rows.js';
import { MAX_INPUT_CHARS } from '../../src/actors/intake/addressing.js';
import { MAX_PENDING } from '../../src/actors/intake/admission.js';
import { DIGEST } from '../../src/wording/digest.js';
import { storeRequest } from '../support/stored-works.js';
import { reveal } from '../support/world.js';
import { DAY, fencedLibrary, HOUR, openOffice } from './office.js';

const link = ({ thread: { conversation, thread } }) =>
  `<https://chat.example/${conversation}/${thread}|#${conversation}>`;
/** Its headings, quotations and notes. */
const outline = (digest) => digest.match(/^\*(?!Your|Model).*|“.*”|(?<= {4}• ).*/gm);
const storedWords = ({ store }) =>
  store.effects
    .list([])
    .map(({ payload }) => reveal(payload))
    .join('\n');

function storeAnswered(tables, { conversation, thread, at, text }) {
  const work = storeRequest(tables, { conversation, thread, author: 'tess', at, text });
  const [input, key] = [`${at}@${conversation}`, `${at}#001`];
  tables.receipts.put([work, input, key], { key, input, at, outcome: 'sent' });
  return work;
}

test('each kind of work is in its section, with who said what', async () => {
  const o = await openOffice();
  const hall = await o.say('ours', 'tess', 'Is the *hall* <!channel> free?');
  await o.say('ours', 'casey', 'It needs https://x.example/a_ramp', { thread: hall.thread, aside: true });
  await o.pass(HOUR);
  const job = await o.say('general', 'casey', 'research vans');
  const declined = await o.say('ours', 'casey', 'decline this');
  const stuck = await o.say('general', 'tess', 'overload');
  await o.say('general', 'casey', 'And the band?', { thread: stuck.thread });
  await o.pass(HOUR);
  const unsure = await o.say('general', 'tess', 'unsure of the date');
  o.refuses = (_, text) => text === 'An answer.';
  const refused = await o.say('general', 'tess', 'Where is the van?');

  expect((await o.digest()).split('\n').filter(Boolean)).toEqual([
    '*Your digest* since Mon 22 Mar at 12:00',
    '*Failed*',
    `• In ${link(refused)}, tess asked: “Where is the van?”`,
    "    • My reply wasn't posted.",
    `• In ${link(declined)}, casey asked: “decline this”`,
    "    • I couldn't answer.",
    '*Held*',
    `• In ${link(stuck)}, tess asked: “overload”`,
    "    • Slack or the model didn't respond, so I'm trying again.",
    '*Waiting*',
    `• In ${link(stuck)}, casey asked: “And the band?”`,
    '    • Not answered yet.',
    '*Gaps in the sources*',
    `• In ${link(unsure)}, tess asked: “unsure of the date”`,
    '    • Gap: No date is given.',
    '*Finished*',
    `• In ${link(unsure)}, tess asked: “unsure of the date”`,
    `• In ${link(job)}, casey asked: “research vans”`,
    '    • Done in the background.',
    `• In ${link(hall)}, tess asked: “Is the *hall* &lt;!channel&gt; free?”`,
    '    • casey added: “It needs https://x.example/a_ramp”',
    '*Model spend*, for everyone: none recorded.',
  ]);
  // What has ended is told once, and what is open is told until it ends.
  expect((await o.digest()).match(/“.*”/g)).toEqual(['“overload”', '“And the band?”']);
});

test('F19: a follow-up is finished only with a receipt, however long ago it was asked for', async () => {
  const o = await openOffice();
  const asks: Record<string, Awaited<ReturnType<typeof o.say>>> = {};
  for (const name of ['waits', 'posted', 'mute', 'weekly']) asks[name] = await o.say('ours', 'tess', `chase ${name}`);
  await o.digest();
  await o.pass(30 * DAY);
  await o.say('general', 'tess', 'hello there, any news on the van');
  await o.digest();
  await o.say('general', 'tess', 'and on the band');
  await o.digest();
  await o.store.commit((tables) => {
    const [at, dueAt] = [o.clock.now(), Date.parse('2027-05-07T08:00Z')];
    for (const [id, { thread, id: request }] of Object.entries(asks)) {
      const { work } = tables.links.require([thread.conversation, thread.thread]);
      const trigger = { type: 'time' as const, date: '2027-05-07', time: '09:00', timeZone: 'Europe/London' };
      const [isWaiting, input] = [['waits', 'weekly'].includes(id), `${request}~`];
      const when = { dueAt: isWaiting ? dueAt : undefined, fired: id === 'waits' ? undefined : { input, at } };
      tables.followUps.put([id], {
        id,
        requester: 'tess',
        thread,
        request,
        at: 0,
        clearance: [],
        trigger,
        chase: [],
        ...when,
      });
      tables.threadFollowUps.put([thread.conversation, thread.thread, id], id);
      if (isWaiting) tables.agenda.put(['time', dueAt, id], id);
      if (when.fired) tables.summaries.put([work], { ...tables.summaries.require([work]), steppedAt: at });
      const key = `${input}#001`;
      if (['posted', 'weekly'].includes(id))
        tables.receipts.put([work, input, key], { key, input, at, outcome: 'sent' });
    }
  });
  expect((await o.digest()).match(/^\*[FW].*|“.*”|(?<= {4}• ).*/gm)).toEqual([
    '*Failed*',
    '“chase mute”',
    "The follow-up was due, and wasn't delivered.",
    '*Waiting*',
    '“chase waits”',
    "I'll follow up on Fri 7 May at 09:00.",
    '“chase weekly”',
    "I'll follow up on Fri 7 May at 09:00.",
    '*Finished*',
    '“chase posted”',
    'I followed up.',
    '“chase weekly”',
    'I followed up.',
  ]);
});

test('a gap needs the labels of its sources, as they are now', async () => {
  const o = await openOffice();
  await o.say('theirs', 'tess', 'unsure who is on');
  o.rooms.theirs!.push('fran');
  o.sourceLabel = 'team';
  await o.say('ours', 'tess', 'unsure again');
  o.sourceLabel = 'staffing';
  await o.say('general', 'tess', 'unsure still');
  const digest = await o.digest();
  expect(digest.match(/Gap: .*/g)).toEqual(['Gap: No date is given.']);
  expect(digest).toMatch(/who is on/);
  expect(o.posts.filter(({ text }) => text.includes('Sam is leaving'))).toHaveLength(2);
});

test('a digest that was refused loses nothing, and one that arrived keeps no words', async () => {
  const o = await openOffice();
  await o.say('ours', 'tess', 'We expect marzipan');
  o.refuses = (_, text) => text.includes('marzipan');
  expect(await o.digest()).toBe('');
  o.refuses = () => false;
  expect(await o.digest()).toContain('marzipan');
  expect(storedWords(o)).not.toContain('marzipan');
  expect(await o.digest()).toBe(DIGEST.nothing);
});

test.each([
  ['is deleted while the digest is being written', 'older', 1, (o, message) => o.remove(message)],
  ['is deleted during the recheck', 'ours', 2, (o, message) => o.remove(message)],
  ['is in a room that the owner leaves before the recheck', 'ours', 2, (o) => o.rooms.ours.shift()],
])('a message that %s is not sent, and the next digest makes up the rest', async (_, room, nth, change) => {
  const o = await openOffice();
  o.rooms.older = ['fran', 'tess'];
  await o.say('older', 'tess', 'Where is the van?');
  await o.pass(1000);
  const message = await o.say('ours', 'tess', 'We expect marzipan');
  let reads = 0;
  o.onRead = (read) => read === room && (reads += 1) === nth && change(o, message);
  expect(await o.digest()).toBe(DIGEST.changed);
  expect(storedWords(o)).not.toContain('marzipan');
  const next = await o.digest();
  expect([next.includes('van'), next.includes('marzipan')]).toEqual([true, false]);
});

test('one of the owner’s rooms that will not load is waited for, then left for the next digest', async () => {
  const o = await openOffice();
  await o.say('ours', 'tess', 'Is the hall free?');
  await o.say('general', 'tess', 'Where is the van?');
  o.failing.add('ours');
  expect(await o.digest()).toBe('');
  await o.pass(1000);
  await o.pass(2000);
  expect(o.sent()).toEqual([expect.stringMatching(/van[^]*couldn't read some/)]);
  o.failing.clear();
  expect((await o.digest()).match(/“.*”/g)).toEqual(['“Is the hall free?”']);
});

test('rooms past the limit are left for the next digest', async () => {
  const o = await openOffice();
  await o.store.commit((tables) => {
    for (let index = 0; index < MAX_ROOMS + 2; index += 1) {
      const [conversation, at] = [`room${index}`, o.clock.now() + index];
      o.rooms[conversation] = ['fran', 'tess'];
      storeAnswered(tables, { conversation, thread: 's', at, text: `Question ${index}` });
    }
  });
  expect(await o.digest()).toMatch(/And 25 more[^]*more than I can go through/);
  expect((await o.digest()).match(/“.*”/g)).toEqual(['“Question 1”', '“Question 0”']);
});

test('a busy store is not scanned, and a damaged Work does not stop the rest', async () => {
  const o = await openOffice();
  const now = o.clock.now();
  await o.say('dm-tess', 'tess', 'Is the hall free?');
  const works = { old: [] as string[], lately: [] as string[] };
  await o.store.commit((tables) => {
    const add = (conversation, index, at) => {
      const text = `Question ${index} ${'about the hall '.repeat(20)}`;
      return storeAnswered(tables, { conversation, thread: `s${index}`, at, text });
    };
    for (let index = 0; index < 50; index += 1) works.old.push(add('general', index, now - 9 * DAY - index));
    for (let index = 0; index < ROOM_REACH + 50; index += 1) works.lately.push(add('ours', index, now + index));
    Object(tables.works).rows.put([works.lately.at(-1)], { damaged: true });
  });
  const looked = new Set();
  const { rows } = Object(o.store.summaries);
  const { get, range } = rows;
  rows.get = (key) => (looked.add(key[0]), get(key));
  rows.range = (prefix, ...rest) => (
    rows.keys(prefix, ...rest).forEach(([work]) => looked.add(work)),
    range(prefix, ...rest)
  );
  o.reads.length = 0;

  const digest = await o.digest();
  expect(digest.match(/asked: /g)).toHaveLength(ENTRIES_SHOWN);
  expect(digest).toMatch(/Question 248[^]*And 184 more[^]*more than I can go through/);
  expect([works.old, works.lately].map((some) => some.filter((work) => looked.has(work)).length)).toEqual([
    0,
    ROOM_REACH,
  ]);
  expect(o.sent().length).toBeGreaterThan(1);
  // Once to write it and once for each post. Someone else's DM is never read.
  expect(o.reads.filter((room) => ['ours', 'dm-tess'].includes(room))).toEqual(Array(o.sent().length + 1).fill('ours'));
});

test('a gap is told though the owner may read more of its source than its room, until that source changes', async () => {
  const { library, venue } = fencedLibrary();
  const o = await openOffice({ around: (parts) => ({ ...parts, sources: library }) });
  await o.say('general', 'tess', 'unsure when the hall is free');
  const digest = await o.digest();
  expect(digest).toMatch(/Gap: No date is given\. The hall seats 200\. The hall has a ramp\./);
  expect(digest).not.toContain('3,200');
  await o.say('general', 'tess', 'unsure what the hall seats');
  writeFileSync(venue, '# Venue\n\nThe hall seats 150.\n');
  expect(outline(await o.digest())).toEqual(['*Finished*', '“unsure what the hall seats”']);
});

test('a follow-up’s failures are told, though it has been delivered since or has ended', async () => {
  const o = await openOffice();
  await o.say('general', 'tess', 'follow up every day at 9am');
  await o.say('ours', 'tess', 'follow up on Thursday at 9am');
  await o.digest();
  o.refuses = (destination) => 'thread' in destination;
  await o.pass(DAY);
  await o.pass(DAY);
  o.refuses = () => false;
  o.rooms.ours = ['fran', 'casey'];
  await o.pass(DAY);
  const waiting = ['*Waiting*', '“follow up every day at 9am”', "I'll follow up on Fri 26 Mar at 09:00."];
  expect(outline(await o.digest())).toEqual([
    '*Failed*',
    '“follow up on Thursday at 9am”',
    expect.stringContaining('whoever asked for it has left'),
    '“follow up every day at 9am”',
    "The follow-up was due 2 times, and wasn't delivered.",
    ...waiting,
    '*Finished*',
    '“follow up every day at 9am”',
    'I followed up.',
  ]);
  expect(outline(await o.digest())).toEqual(waiting);
});

test.each([
  ['task_gone', 'team', /find its task/],
  ['task_gone', 'staffing', /nothing new/],
  ['source_gone', 'team', /no longer read/],
  ['source_gone', 'staffing', /nothing new/],
  ['orphaned', 'staffing', /nothing new/],
] as const)('a follow-up that ended as %s is told only with its labels: %s', async (as, label, told) => {
  const o = await openOffice({ around: (parts) => ({ ...parts, lists: () => [{ id: 'L1', label }] }) });
  await o.say('ours', 'tess', 'follow up tomorrow at 9am');
  await o.digest();
  const about =
    as === 'task_gone'
      ? { task: { list: 'L1', item: 'T1' } }
      : { clearance: [label], trigger: { type: 'source' as const, source: 'staff.md', revisions: '' } };
  await o.store.commit((tables) => {
    const [followUp] = tables.followUps.list([]);
    putFollowUp(tables, { ...followUp!, ...about, closed: { as, at: o.clock.now() } });
    const { work } = tables.links.require(['ours', 't1']);
    tables.summaries.put([work], { ...tables.summaries.require([work]), steppedAt: o.clock.now() });
  });
  expect(await o.digest()).toMatch(told);
});

test('a request that was turned away is told once, with no text, unless it is deleted or hidden', async () => {
  const o = await openOffice();
  const long = 'marzipan '.repeat(MAX_INPUT_CHARS / 8);
  const refused = await o.say('ours', 'tess', long);
  await o.say('theirs', 'tess', long);
  await o.remove(await o.say('general', 'casey', long));
  expect((await o.digest()).split('\n').filter(Boolean).slice(1, -1)).toEqual([
    '*Failed*',
    `• In ${link(refused)}, tess asked: _a message that I didn't keep_`,
    '    • It was too long, so I turned it away.',
  ]);
  const { thread } = await o.say('ours', 'tess', 'overload');
  await Promise.all(Array.from({ length: MAX_PENDING }, () => o.say('ours', 'casey', 'And?', { thread })));
  expect((await o.digest()).match(/.*turned it away/g)).toEqual([expect.stringContaining('Too many requests')]);
});

test('“which one?” is in every digest until it is answered', async () => {
  const choose = async (_, options) => ({ choice: options.includes('unclear') ? 'unclear' : options[0], reason: '' });
  const o = await openOffice({ around: (parts) => ({ ...parts, provider: { ...parts.provider, choose } }) });
  await o.say('ours', 'tess', 'Is the hall free?');
  await o.digest();
  const { thread } = await o.say('ours', 'tess', 'And the other hall?');
  const waiting = ['*Waiting*', '“And the other hall?”', 'I asked which piece of work this is about.'];
  for (const _ of [1, 2, 3]) expect(outline(await o.digest())).toEqual(waiting);
  await o.say('ours', 'tess', 'new', { thread });
  expect(outline(await o.digest())).toEqual(['*Finished*', '“And the other hall?”', 'tess asked: “new”']);
  expect(await o.digest()).toBe(DIGEST.nothing);
});

test.each([false, true])(
  'two digests at once tell of work once, and not of each other (first refused: %s)',
  async (isRefused) => {
    const o = await openOffice();
    await o.say('general', 'tess', 'Is the hall free?');
    await o.say('general', 'tess', 'overload');
    o.clock.advance(1000);
    o.refuses = (_, text) => isRefused && text.includes('hall');
    await Promise.all(['general', 'ours'].map((room) => o.say(room, 'fran', 'digest')));
    o.refuses = () => false;
    await o.digest();
    expect(
      o
        .sent()
        .join()
        .match(/“(?!overload).*”/g),
    ).toEqual(['“Is the hall free?”']);
  },
);

test('a fallback line that was found, and not acknowledged, covers no time', async () => {
  const o = await openOffice();
  await o.say('general', 'tess', 'Where is the van?');
  await o.say('ours', 'tess', 'We expect marzipan');
  let reads = 0;
  o.onRead = (room) => room === 'ours' && (reads += 1) === 2 && o.rooms.ours!.shift();
  o.losesAnswerTo = () => true;
  expect(await o.digest()).toBe(DIGEST.changed);
  expect(outline(await o.digest())).toEqual(['*Finished*', '“Where is the van?”']);
  expect(await o.digest()).toBe(DIGEST.nothing);
});

test('a goal that asks, fails or is cancelled is in its section', async () => {
  const o = await openOffice();
  await o.say('general', 'casey', 'research and decline');
  await o.say('general', 'casey', 'research and enquire');
  const { thread } = await o.say('ours', 'tess', 'research vans and enquire');
  await o.say('ours', 'tess', 'cancel', { thread });
  const waiting = ['*Waiting*', '“research and enquire”', 'The background job waits for an answer from casey.'];
  expect(outline(await o.digest())).toEqual([
    '*Failed*',
    '“research and decline”',
    'The background job failed.',
    ...waiting,
    '*Finished*',
    '“research vans and enquire”',
    'The background job was cancelled.',
  ]);
  expect(outline(await o.digest())).toEqual(waiting);
});
