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
