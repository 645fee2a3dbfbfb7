import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MEETING_NOTES } from '../../src/wording/sources.js';
import { writeFiles } from '../support/basics.js';
import { collectionOf, fenced, FINANCE, TEAM } from './shelf.js';

const NOTES = 'meeting m-17 (notes)';
const doc = (text, fields = '') => `---\nmeeting: M-17\n${fields}\n---\n${text}`;
const [OLD, NEW] = ['updated: 2026-03-04', 'updated: 2026-03-05'];

test('a meeting is one record under one name, however it is collected or renamed', async () => {
  const { dir, found, read } = collectionOf({
    'docs/a.md': doc('Doors at seven.'),
    'docs/a (1).md': '---\r\nMeeting ID: " m-17 "\r\n---\r\nDoors at seven.',
  });
  expect(await found('doors')).toEqual([NOTES]);
  renameSync(join(dir, 'docs/a.md'), join(dir, 'docs/z.md'));
  for (const name of [NOTES, 'docs/z.md', 'docs/a (1).md'])
    expect(await read(name)).toMatchObject([{ source: NOTES, note: MEETING_NOTES.notes }]);
});

test.each([
  ['its own date', NEW, OLD, 'seven'],
  ['the file’s time', '', '', 'eight'],
  ['the file’s time, on one day', NEW, NEW, 'eight'],
  ['the file’s time, if the date is ambiguous', 'updated: 01/02/2099', '', 'eight'],
])('the newest copy wins by %s', async (_, first, second, text) => {
  const { dir, read } = collectionOf({ 'docs/b.md': doc('seven', first), 'docs/a.md': doc('eight', second) });
  utimesSync(join(dir, 'docs/b.md'), 1000, 1000);
  expect(await read(NOTES)).toMatchObject([{ text }]);
});

test.each([
  [`Doors at seven.\n\n${fenced('The fee is 400.')}`, ['Doors at seven.']],
  [fenced('Doors at seven.\n\nThe fee is 400.'), []],
])('what a new copy fences does not come back from the old one %#', async (text, shown) => {
  const { search, read } = collectionOf({
    'docs/old.md': doc('Doors at seven.\n\nThe fee is 400.', OLD),
    'docs/new.md': doc(text, NEW),
  });
  expect(await search('fee')).toEqual([]);
  expect((await read('docs/old.md')).map((passage) => passage.text)).toEqual(shown);
});

test('a copy that a clearance may not read replaces nothing for it', async () => {
  const { read } = collectionOf({
    'docs/old.md': doc('seven', OLD),
    'docs/new.md': doc('eight', `${NEW}\naudience: finance`),
  });
  expect([await read(NOTES), await read(NOTES, FINANCE)]).toMatchObject([[{ text: 'seven' }], [{ text: 'eight' }]]);
  expect(await read('docs/new.md')).toEqual([]);
});

test('evidence outlives a rename, and is found corrected by a new copy at once', async () => {
  const { dir, read, collection } = collectionOf({ 'docs/a.md': doc('# A\n\none\n\n# B\n\ntwo', OLD) });
  const evidence = await read(NOTES);
  renameSync(join(dir, 'docs/a.md'), join(dir, 'docs/b.md'));
  expect(await collection.countIntact(TEAM, evidence)).toBe(2);
  writeFiles(dir, { 'docs/c.md': doc('# A\n\none\n\n# B\n\nthree', NEW) });
  expect(await collection.countIntact(TEAM, evidence)).toBe(1);
});

test('a transcript, notes and each debrief stay apart, and every passage says which it is', async () => {
  const long = 'The doors open at seven, or so.\n\n'.repeat(100);
  const { search } = collectionOf({
    'docs/1.md': doc(long, 'kind: Transcript'),
    'docs/2.md': doc(long),
    'docs/3.md': doc(long, 'kind: debrief\nauthor: Ann'),
    'docs/4.md': doc(long, 'kind: debrief\nauthor: Bea'),
    'docs/5.md': doc(long, 'kind: debrief'),
  });
  const passages = await search('doors');
  expect(passages.length).toBeGreaterThan(10);
  expect(new Set(passages.map(({ source, note }) => `${source}: ${note}`))).toEqual(
    new Set([
      `meeting m-17 (transcript): ${MEETING_NOTES.transcript}`,
      `${NOTES}: ${MEETING_NOTES.notes}`,
      `meeting m-17 (debrief by ann): ${MEETING_NOTES.debrief('Ann')}`,
      `meeting m-17 (debrief by bea): ${MEETING_NOTES.debrief('Bea')}`,
      `docs/5.md: ${MEETING_NOTES.debrief(undefined)}`,
    ]),
  );
});

test('a debrief inside notes is an account as far as its heading reaches', async () => {
  const text = `## Debrief: Ann\n\n${'It went well. '.repeat(100)}\n\n### Doors\n\nLate.\n\n## Actions\n\nBook it.`;
  const { read } = collectionOf({ 'docs/a.md': doc(text), 'docs/b.md': text, 'docs/c.md': '# Run a debrief\n\nAsk.' });
  const notes = async (name) => (await read(name)).map(({ note }) => note);
  const account = Array.from({ length: 3 }, () => MEETING_NOTES.debriefUnder('Debrief: Ann'));
  expect(await notes(NOTES)).toEqual([...account, MEETING_NOTES.notes]);
  expect(await notes('docs/b.md')).toEqual([...account, undefined]);
  expect(await notes('docs/c.md')).toEqual([undefined]);
});

test('"meeting: true" is no ID, and one ID on two days is reported', async () => {
  const { found, log } = collectionOf({
    'docs/a.md': '---\nmeeting: true\n---\nfee',
    'docs/b.md': '---\nmeeting: true\n---\nfee',
    'docs/c.md': doc('x', `date: 2026-03-01\n${OLD}`),
    'docs/d.md': doc('x', `date: 2026-03-02\n${NEW}`),
  });
  expect(await found('fee')).toEqual(['docs/a.md', 'docs/b.md']);
  expect(log.lines).toEqual([expect.stringContaining('docs/c.md is replaced by docs/d.md')]);
});

test('the meetings of a Zoom series do not replace one another', async () => {
  const vtt = (id, day) =>
    `WEBVTT\n\nNOTE Meeting ID: ${id}\ndate: ${day}\n\n00:01.000 --> 00:02.000\nAnn: The doors.\n`;
  const { search } = collectionOf({
    'docs/a.vtt': vtt('812 3456 7890', '2026-03-04'),
    'docs/b.vtt': vtt('81234567890', '2026-03-04'),
    'docs/c.vtt': vtt('81234567890', '2026-03-11'),
  });
  const passages = await search('doors');
  expect(passages.map(({ source }) => source).toSorted()).toEqual([
    'meeting 81234567890 2026-03-04 (transcript)',
    'meeting 81234567890 2026-03-11 (transcript)',
  ]);
  expect(passages[0].note).toContain(MEETING_NOTES.transcript);
});

test('a copy updated today replaces one that was only saved today, and the mix is reported', async () => {
  const { dir, read, log } = collectionOf({
    'docs/a.md': doc('Pay is marzipan.'),
    'docs/b.md': doc(`Hello.\n\n${fenced('Pay is marzipan.')}`, NEW),
  });
  const saved = new Date('2026-03-05T22:00:00-08:00');
  utimesSync(join(dir, 'docs/a.md'), saved, saved);
  expect(await read(NOTES)).toMatchObject([{ text: 'Hello.' }]);
  expect(log.lines).toEqual([expect.stringContaining('docs/a.md has no')]);
});

test('the meetings of a named series do not replace one another', async () => {
  const standup = (date) => `---\nmeeting: Weekly standup\ndate: ${date}\n---\nDoors.`;
  const { found } = collectionOf({ 'docs/a.md': standup('2026-03-04'), 'docs/b.md': standup('2026-03-11') });
  expect(await found('doors')).toEqual(['04', '11'].map((day) => `meeting weekly standup 2026-03-${day} (notes)`));
});
