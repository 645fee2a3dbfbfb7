import { expect, test } from 'vitest';
import { startWithConsole } from '../support/command.js';
import { startTasks, TASKS, update } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';
import { lit, openPage, review } from './page.js';

const { producer, treasurer, crew } = PEOPLE;

test.each([
  ['with', ['--show-text']],
  ['without', []],
])('the console tells of a write and a proposal, %s text', async (name, flags) => {
  const w = await startTasks({ start: false });
  const served = await startWithConsole(w, flags);
  const thread = await w.exchange(ROOMS.general, crew, 'due name badges 2031-05-17');
  w.play(update(TASKS.runSheet, { completed: true }), 'It is done.');
  await w.exchange(ROOMS.general, crew, 'Please tick off the run sheet', thread);
  const [card] = w.cards(ROOMS.general);
  await w.press(thread, card, treasurer);

  const page = await openPage(served.link);
  await page.getByLabel('State').first().selectOption('awaiting_review');
  await page.locator('.rows a').click();
  await lit(page, 'awaiting_review');
  const pane = page.locator('.evidence');
  await pane.getByText('A snapshot of the List').waitFor();
  expect(await pane.innerText()).toMatch(/Revision 1, for review.*Pat Producer or the owner.*Press refused/s);
  await review(page, `proposal-${name}-text`);

  await w.press(thread, card, producer);
  await lit(page, 'idle');
  await pane.getByText('Pat Producer, on proposal 1').waitFor();
  await page.getByRole('option', { name: `The write, ${TASKS.badges}` }).click();
  await pane.getByText('it is their own task').waitFor();
  // A command asked no model.
  expect(await pane.innerText()).not.toContain('What the model could read');
  await review(page, `write-${name}-text`);
  const seen = await page.locator('body').innerText();
  expect([/name badges|run sheet/.test(seen), /2031-05-17/.test(seen)]).toEqual([name === 'with', name === 'with']);
});
