import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workMachine } from '../../src/machines/work.js';
import { threadwork } from '../support/command.js';

const chart = async (format) => (await threadwork(['chart', 'work', '--format', format])).out;

test('the diagram in the docs is the one that `threadwork chart` prints: `npm run docs:chart` renews it', async () => {
  expect(readFileSync('docs/images/work-chart.svg', 'utf8').replaceAll('\r\n', '\n')).toBe(await chart('svg'));
});

test('the JSON holds every transition of the machine, each under an ID of its own', async () => {
  const { states, transitions } = JSON.parse(await chart('json'));
  const written = [workMachine.config, ...Object.values(Object(workMachine.config.states))].flatMap((node) =>
    [...Object.values(Object(node).on ?? {}), Object(node).always ?? []].flat(),
  );
  expect(new Set(transitions.map(({ id }) => id)).size).toBe(written.length);
  expect(states.filter(({ transient }) => transient)).toMatchObject([{ name: 'moving_on' }]);
  expect(transitions).toContainEqual({
    id: 'delivering.recover',
    source: 'delivering',
    event: 'recover',
    guard: 'not isWaiting',
    target: 'uncertain_delivery',
  });
});

test('both drawings show every transition', async () => {
  const [json, mermaid, svg] = await Promise.all(['json', 'mermaid', 'svg'].map(chart));
  for (const { source, target = source, event } of JSON.parse(json!).transitions) {
    const label = event === 'always' ? '\\[' : event;
    const part = source === target ? `state&#45;${source}` : `arrow&#45;${source}&#45;${target}`;
    const [inMermaid, inSvg] =
      source === 'work' ? ['Every state', 'Every state'] : [`${source} --> ${target}:`, `id="${part}"`];
    expect(mermaid).toMatch(new RegExp(`${inMermaid}.*${label}`));
    expect(svg).toMatch(new RegExp(`${inSvg}(?:(?!</g>)[^])*${label}`));
  }
});

test('a chart that does not exist is refused, with those that do', async () => {
  expect(await threadwork(['chart', 'goal'])).toMatchObject({
    status: 1,
    err: expect.stringContaining('This version has: work.'),
  });
});
