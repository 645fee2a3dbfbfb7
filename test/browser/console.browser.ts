import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../src/persistence/lmdb.js';
import { serveOnLoopback } from '../../src/sandbox/loopback.js';
import { startWithConsole } from '../support/command.js';
import { storeRequest } from '../support/stored-works.js';
import { PEOPLE, PRICE, ROOMS, startWorld } from '../support/world.js';
import { button, lit, openPage, picture, review } from './page.js';

/** A page in the place of Stately's, built on the receiver of their own library. */
async function localInspector() {
  const contents = `import { createBrowserReceiver } from '@statelyai/inspect';
    window.received = []; window.everything = [];
    addEventListener('message', ({ data }) => everything.push(data));
    createBrowserReceiver().subscribe((event) => received.push(event));`;
  const { outputFiles } = await build({ stdin: { contents, resolveDir: '.' }, bundle: true, write: false });
  const requests: string[] = [];
  const server = await serveOnLoopback((request, _, response) => {
    requests.push(JSON.stringify([request.url, request.headers]));
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<script>${outputFiles[0]!.text}</script>`);
  });
  onTestFinished(() => server.close());
  return { url: `http://${server.host}/`, requests };
}

test('the console lists, filters and pages Works, follows a new one, and shows no text', async () => {
  const w = await startWorld({ start: false });
  const store = await openStore(join(w.dir, 'data'));
  await store.commit((tables) => {
    for (let n = 0; n < 30; n += 1) {
      const at = Date.now() - (n + 1) * 3_600_000;
      const [conversation, author] = n % 3 ? ['C0ARCHIVE1', PEOPLE.founder] : ['C0ARCHIVE2', PEOPLE.producer];
      storeRequest(tables, {
        conversation,
        author,
        at,
        thread: `${n}`,
        text: 'marzipan',
        ending: n === 29 ? 'refused' : 'idle',
      });
    }
  });
  await store.close();
  const served = await startWithConsole(w);
  const page = await openPage(served.origin);
  await page.getByText('This console is locked').waitFor();
  await picture(page, 'locked');
  await page.goto(served.link);
  const rows = () => page.locator('.rows a').allInnerTexts();
  await expect.poll(rows).toHaveLength(25);
  expect([page.url(), (await rows())[0]]).toEqual([
    `${served.origin}/`,
    expect.stringContaining('A post or a write was refused'),
  ]);
  await button(page, 'Next').click();
  await expect.poll(rows).toHaveLength(5);
  await page.getByRole('combobox', { name: 'Person' }).selectOption({ label: 'producer' });
  await expect.poll(rows).toHaveLength(10);
  await page.getByRole('combobox', { name: 'Person' }).selectOption('');

  w.slack.changeUser(PEOPLE.treasurer, { real_name: '<b class=planted>Tess</b>', profile: {} });
  const { thread } = await w.exchange(ROOMS.finance, PEOPLE.treasurer, `${PRICE.question} marzipan`);
  await expect.poll(async () => (await rows())[1]).toMatch(/#finance\s+<b class=planted>Tess<\/b>\s+idle/);
  await page
    .getByRole('search')
    .getByRole('textbox')
    .fill(`https://sample.slack.com/archives/${ROOMS.finance}/p${thread.replace('.', '')}`);
  await button(page, 'Show').click();
  await lit(page, 'idle');
  await page.getByText('docs/venue.md', { exact: true }).first().waitFor();
  await review(page, 'console');
  expect(await page.content()).not.toMatch(/marzipan|3,200|4,000|<b /);

  await served.stop();
  await page.getByText('Threadwork cannot be reached').waitFor();
});

test('a repair item leads to its Work, where the correction is told with the ask and the wrong answer', async () => {
  const w = await startWorld({ start: false, config: { model: { provider: 'offline' } } });
  const page = await openPage((await startWithConsole(w, ['--show-text'])).link);
  await button(page, 'Repairs').click();
  await page.getByText('Nothing to repair').waitFor();
  const thread = await w.exchange(ROOMS.general, PEOPLE.crew, 'When is the sound check?');
  await w.exchange(ROOMS.general, PEOPLE.producer, 'correction: sound.md is old, it is at &lt;b&gt;15:00', thread);
  await page.getByRole('link', { name: /stale source.*In the store, and read back/ }).click();
  await page.getByRole('option', { name: 'Pat Producer corrected an answer' }).click();
  await expect
    .poll(() => page.locator('.evidence').innerText())
    .toMatch(/Casey Crew.*sound check\?.*Wrong answer.*16:00.*Pat Producer.*<b>15:00.*docs\/sound.md/s);
  await review(page, 'repairs');
});

test('one click feeds live actors to the inspector, and no secret goes with them even when text is shown', async () => {
  const [w, inspector] = [await startWorld({ start: false }), await localInspector()];
  const served = await startWithConsole(w, ['--show-text'], { THREADWORK_INSPECTOR_URL: inspector.url });
  const ask = (thread?) => w.exchange(ROOMS.finance, PEOPLE.treasurer, `${PRICE.question} marzipan`, { thread });
  const first = await ask();
  const page = await openPage(served.link);
  await page.getByText('marzipan').click();
  await page.getByText("Opens Stately's page").waitFor();
  expect(inspector.requests).toEqual([]);

  const [popup] = await Promise.all([page.context().waitForEvent('page'), button(page, 'Stately inspector').click()]);
  const received = async (type) =>
    Object(await popup.evaluate('window.received ?? []')).filter((event) => event.type === type);
  const states = async ({ work }) =>
    (await received('@xstate.snapshot'))
      .filter(({ sessionId }) => sessionId === work.id)
      .map(({ snapshot }) => snapshot.value);
  const TURN = ['queued', 'in_turn', 'delivering', 'idle'];
  await expect.poll(() => states(first)).toEqual(TURN);
  await ask(first.thread);
  const second = await ask();
  await expect.poll(() => Promise.all([states(first), states(second)])).toEqual([[...TURN, ...TURN], TURN]);
  const charts = (await received('@xstate.actor')).map(({ definition }) => JSON.parse(definition).id);
  expect(charts).toEqual(['work', 'work']);

  await button(page, 'Stop sending').click();
  const third = await ask();
  await page.locator(`a[href$=${third.work.id}]`).waitFor();
  const everything = JSON.stringify([await popup.evaluate('everything'), inspector.requests]);
  expect(everything).toContain('@statelyai.disconnected');
  for (const secret of ['marzipan', PRICE.finance, 'venue', 'finance', 'Tess', served.token, third.work.id])
    expect(everything).not.toContain(secret);
});
