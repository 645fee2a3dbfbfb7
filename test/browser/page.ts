import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error('Put Chromium on the PATH, or set CHROMIUM to its file.');
  return found;
}

/** Any script error, and any request that is not for this machine, fails the test. */
export async function openPage(link) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' });
  const faults: string[] = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  context.on('weberror', (thrown) => faults.push(thrown.error().message));
  context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
  await context.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => (faults.push(route.request().url()), route.abort()),
  );
  const page = await context.newPage();
  await page.goto(link);
  return page;
}

/** Resolves once the drawing itself has that state lit. */
export const lit = (page, state) => page.waitForSelector(`#state-${state}.lit`);

export const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Checks the page against WCAG A and AA, in light and in dark, and keeps a picture of each. */
export async function review(page, name) {
  await page.evaluate(axe.source);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await picture(page, `${name}-${colorScheme}`);
    const { violations } = await page.evaluate("axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] })");
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id} ${html}`))).toEqual([]);
  }
}

export const picture = (page, name) => page.screenshot({ path: `test/browser/pictures/${name}.png`, fullPage: true });
