import { expect, test } from 'vitest';
import { serving } from '../support/command.js';
import { PRICE } from '../support/world.js';
import { button, lit, openPage, picture, review } from './page.js';

const answers = (page) => page.locator('.message[data-assistant=true]').allInnerTexts();
const evidence = (page) => page.locator('.evidence').innerText();

test('one Work is watched through a turn, a held draft, a delivery and a lost response, and is answered once', async () => {
  const page = await openPage((await serving(['demo'])).link);
  await button(page, "Drop Slack's next response").click();
  await review(page, 'welcome');
  // The page notes each state as it is lit, so that a slow screenshot cannot miss one.
  await page.evaluate(`window.seen = [];
    new MutationObserver(() => {
      const state = document.querySelector('.node.lit')?.id.replace('state-', '');
      if (state && state !== seen.at(-1)) seen.push(state);
    }).observe(document.body, { subtree: true, attributeFilter: ['class'] })`);
  await button(page, 'Join mid-answer').click();
  const story = [
    'in_turn',
    'delivering',
    'held_for_audience',
    'queued',
    'in_turn',
    'delivering',
    'uncertain_delivery',
    'idle',
  ];
  const seen = async () =>
    Object(await page.evaluate('seen')).filter((state, index) => index > 0 || state !== 'queued');
  for (const [index, state] of story.entries()) {
    await expect.poll(async () => (await seen())[index]).toBe(state);
    await picture(page, `live-${index + 1}-${state}`);
  }
  expect(await answers(page)).toEqual([expect.stringMatching(/^(?!.*3,200).*4,000/s)]);
  expect(await evidence(page)).toMatch(/^(?!.*3,200).*Casey Crew.*4,000/s);

  await page.locator('[data-kind=transition]', { hasText: 'held_for_audience' }).click();
  await lit(page, 'held_for_audience');
  await expect.poll(() => evidence(page)).toMatch(new RegExp(`Held.*${PRICE.finance}`, 's'));
  await review(page, 'held');
  await page.setViewportSize({ width: 390, height: 800 });
  await picture(page, 'narrow');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});

test('a visitor talks in a thread, adds someone, kills the runtime and steps back, with the keyboard alone', async () => {
  const page = await openPage((await serving(['demo'])).link);
  const { keyboard } = page;
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((node) => node.matches(':focus'))); presses += 1) {
      expect(presses).toBeLessThan(60);
      await keyboard.press('Tab');
    }
  }
  const press = (target) => tabTo(target).then(() => keyboard.press('Enter'));

  await tabTo(page.getByRole('combobox', { name: 'Room' }));
  await keyboard.press('ArrowDown');
  await tabTo(page.getByLabel('New thread in #finance'));
  await keyboard.type(`${PRICE.question}\n`);
  await expect.poll(() => answers(page)).toEqual([expect.stringContaining(PRICE.finance)]);
  await lit(page, 'idle');

  await press(button(page, 'Casey Crew'));
  await press(button(page, 'Kill'));
  await page.getByText('Runtime stopped').waitFor();
  await press(button(page, 'Reply in thread'));
  await tabTo(page.getByLabel('Reply in thread 1'));
  await keyboard.type('And the price of the hall now?\n');
  await press(button(page, 'Restart'));
  await expect.poll(() => answers(page)).toEqual([expect.any(String), expect.stringMatching(/^(?!.*3,200).*4,000/s)]);
  await expect.poll(() => evidence(page)).toContain('session 2');

  await tabTo(page.getByRole('listbox', { name: 'Timeline' }));
  for (const [key, state] of [
    ['Home', 'idle'],
    ['ArrowDown', 'queued'],
    ['ArrowDown', 'in_turn'],
    ['End', 'idle'],
  ]) {
    await keyboard.press(key!);
    await lit(page, state);
  }
  await press(button(page, 'Switch between light and dark'));
  await expect.poll(() => page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(15, 17, 23)');
});

test('markup in a message stays text, everywhere that it is shown', async () => {
  const page = await openPage((await serving(['demo'])).link);
  const markup = '<img src=x class=planted> <@U0SAMPLE02> &amp;';
  await page.getByLabel('New thread in #general').fill(`@JR ${markup}`);
  await button(page, 'Send').click();
  await page.getByText('word for word').click();
  for (const place of ['.threads', '.timeline']) expect(await page.locator(place).innerText()).toContain(markup);
  await button(page, 'Works').click();
  expect(await page.locator('.rows a').innerText()).toContain(markup);
  expect(await page.locator('.planted').count()).toBe(0);
});

const tick = (page, title) => page.getByRole('checkbox', { name: title });
const become = (page, label) => page.getByRole('combobox', { name: 'You are' }).selectOption({ label });

/** Starts a task scene, once the one before it has ended. */
async function play(page, title) {
  await expect.poll(() => page.locator('.scenes [aria-disabled=true]').count()).toBe(0);
  await button(page, title).click();
}

test('a card is refused to a bystander, found on its decider’s Home and approved, and the List follows', async () => {
  const page = await openPage((await serving(['demo'])).link);
  await button(page, 'Tasks').click();
  await play(page, 'List my tasks');
  await expect.poll(() => answers(page)).toEqual([expect.stringContaining('Print the name badges')]);
  await play(page, 'Tick off my own');
  await expect.poll(() => tick(page, 'Print the name badges').isChecked()).toBe(true);
  await play(page, 'A bystander presses');
  await expect.poll(async () => (await answers(page)).at(-1)).toMatch(/Only visible to you.*isn't yours to decide/s);
  await lit(page, 'awaiting_review');
  await review(page, 'card');

  await become(page, 'Pat Producer');
  await expect.poll(async () => (await answers(page)).at(-1)).toContain('Casey Crew asks for this');
  await button(page, 'App Home').click();
  await button(page, 'Open the card').waitFor();
  expect(await page.getByRole('region', { name: 'App Home' }).innerText()).toMatch(
    /Your tasks.*run sheet.*Waiting for your review.*Casey Crew asks/s,
  );
  await review(page, 'home');
  await button(page, 'Open the card').click();
  await page.setViewportSize({ width: 390, height: 800 });
  await review(page, 'card-narrow');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  expect(await tick(page, 'Write the run sheet').isChecked()).toBe(false);
  await button(page, 'Approve').click();
  await expect.poll(() => tick(page, 'Write the run sheet').isChecked()).toBe(true);
  await expect.poll(async () => (await answers(page)).at(-2)).toContain('Approved by Pat Producer');
  expect(await button(page, 'Approve').count()).toBe(0);
});

test('a card in a DM outlives a restart, and one whose task was changed by hand goes stale', async () => {
  const page = await openPage((await serving(['demo'])).link);
  await button(page, 'Tasks').click();
  await play(page, 'Restart, then press');
  await page.getByText('has been killed and started again').waitFor();
  await picture(page, 'card-direct');
  await button(page, 'Approve').click();
  await expect.poll(() => tick(page, 'Print the name badges').isChecked()).toBe(true);

  await play(page, "Change Pat's task");
  await button(page, 'Approve').waitFor();
  await page.getByLabel('Assignee of Write the run sheet').selectOption({ label: 'Fran' });
  await page.getByText('was reassigned by hand').waitFor();
  await button(page, 'Approve').click();
  await expect.poll(() => answers(page)).toEqual(Array(2).fill(expect.stringContaining('the task has changed')));
  expect(await tick(page, 'Write the run sheet').isChecked()).toBe(false);
  await picture(page, 'card-stale');
});

const choose = (page, name) => page.getByRole('option', { name }).click();

test('a thread continues another, leads back to the Work that it began in, and is separated again', async () => {
  const page = await openPage((await serving(['demo'])).link);
  await button(page, 'Threads').click();
  await play(page, 'Continue a thread');
  await expect.poll(async () => (await answers(page))[1]).toMatch(/\nContinuing from.*drum/s);
  await page.getByText('2 threads').waitFor();
  await choose(page, 'The thread joins this Work');
  await expect.poll(() => evidence(page)).toMatch(/Choice.*Began in.*Candidates.*Read/s);
  await review(page, 'routed');
  await page.locator('.evidence a').click();
  await lit(page, 'merged');
  await review(page, 'merged');
  await page.locator('.ties a').click();
  await page.getByText('2 threads').waitFor();

  await button(page, 'Reply in thread').last().click();
  await page.getByLabel('Reply in thread 2').fill('separate');
  await button(page, 'Send').click();
  await expect.poll(async () => (await answers(page))[2]).toContain('Taking this on its own');
  await page.getByRole('option', { name: 'Decided by the command' }).waitFor();
  await picture(page, 'separated');
  await page.getByRole('link', { name: 'Show its Work' }).first().click();
  await page.getByRole('option', { name: 'since moved' }).first().click();
  await page.locator('.evidence a').waitFor();
  expect(await page.locator('.timeline [data-alarm=true]').count()).toBe(0);
  await button(page, 'Works').click();
  await expect.poll(() => page.locator('.rows a').count()).toBe(2);
  await picture(page, 'left');
});

test('a background job keeps its Work busy in the list, is watched on its own chart, and its report leads to it', async () => {
  const page = await openPage((await serving(['demo'])).link);
  await button(page, 'Threads').click();
  await play(page, 'Start a background job');
  await button(page, 'Works').click();
  await page.locator('.rows .state', { hasText: 'goal clarifying' }).waitFor();
  await page.locator('.caption', { hasText: 'is about to start' }).waitFor();
  await page.getByRole('link', { name: /^Goal/ }).click();
  await lit(page, 'clarifying');
  await lit(page, 'running');
  await lit(page, 'done');
  await button(page, 'Chat').click();
  await page.getByRole('option', { name: 'The answer was posted' }).waitFor();
  expect([(await answers(page))[1], await evidence(page)]).toEqual([
    expect.stringMatching(/is finished.*4,000/s),
    expect.stringMatching(/Casey Crew.*4,000/s),
  ]);
  await review(page, 'goal');

  await page.getByRole('link', { name: 'Back to its Work' }).click();
  await choose(page, 'hands over its result');
  await review(page, 'goal-report');
  await page.setViewportSize({ width: 390, height: 800 });
  await picture(page, 'goal-work-narrow');
  await page.locator('.evidence a').click();
  await lit(page, 'done');
  await review(page, 'goal-narrow');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
});

test('a follow-up is set in a thread, and cancelled on the Home', async () => {
  const page = await openPage((await serving(['demo'])).link);
  const composer = page.getByLabel(/^New thread in/);
  for (const [index, words] of ['chase the run sheet on Friday', 'follow up when badges is done'].entries()) {
    await composer.fill(`@JR ${words}`);
    await composer.press('Enter');
    await expect.poll(async () => (await answers(page))[index]).toContain("I'll follow up here");
  }
  await review(page, 'follow-up');
  await button(page, 'App Home').click();
  await expect.poll(() => button(page, 'Cancel').count()).toBe(2);
  await review(page, 'home-follow-ups');
  await button(page, 'Cancel').first().click();
  await expect.poll(() => button(page, 'Cancel').count()).toBe(1);
  expect(await page.locator('.with-button').innerText()).toContain('when badges is done');
});
