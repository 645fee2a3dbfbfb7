import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workMachine } from '../../src/machines/work.js';
import { threadwork } from '../support/command.js';

const NAMES = ['work', 'goal'];
const chart = async (format, name = 'work') => (await threadwork(['chart', name, '--format', format])).out;

test.each(NAMES)(
  'the %s diagram in the docs is what `threadwork chart` prints: `npm run docs:chart` renews it',
  async (name) => {
    expect(readFileSync(`docs/images/${name}-chart.svg`, 'utf8').replaceAll('\r\n', '\n')).toBe(
      await chart('svg', name),
    );
  },
);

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

test.each(NAMES)('both drawings of the %s chart show every transition', async (name) => {
  const [json, mermaid, svg] = await Promise.all(['json', 'mermaid', 'svg'].map((format) => chart(format, name)));
  for (const { source, target = source, event } of JSON.parse(json!).transitions) {
    const label = event === 'always' ? '\\[' : event;
    const part = source === target ? `state&#45;${source}` : `arrow&#45;${source}&#45;${target}`;
    const [inMermaid, inSvg] =
      source === name ? ['Every state', 'Every state'] : [`${source} --> ${target}:`, `id="${part}"`];
    expect(mermaid).toMatch(new RegExp(`${inMermaid}.*${label}`));
    expect(svg).toMatch(new RegExp(`${inSvg}(?:(?!</g>)[^])*${label}`));
  }
});

test('a chart that does not exist is refused, with those that do', async () => {
  expect(await threadwork(['chart', 'task'])).toMatchObject({
    status: 1,
    err: expect.stringContaining('This version has: work, goal.'),
  });
});
