import { describe, expect, test } from 'vitest';
import { systemClock } from '../../src/clock.js';
import { openConfig } from '../../src/config/config.js';
import { goalMachine } from '../../src/machines/goal.js';
import { outlineOf } from '../../src/machines/outline.js';
import { workMachine } from '../../src/machines/work.js';
import { Library } from '../../src/sources/library.js';
import { goalPaths, walk, workPaths, type GoalPath, type WorkPath } from '../../src/testing/index.js';
import { memoryLog } from '../support/basics.js';
import { PRICE } from '../support/world.js';

const log = memoryLog();
const subject = {
  sources: [new Library({ config: openConfig('sample/threadwork.yaml', log), clock: systemClock, log })],
  question: 'What do we know?',
  calls: [{ name: 'search_sources', input: { query: PRICE.question } }],
  labels: ['finance'],
  secret: PRICE.finance,
};

describe.each([
  { chart: 'Work', machine: workMachine, paths: workPaths() },
  { chart: 'goal', machine: goalMachine, paths: goalPaths() },
])('every path of the $chart chart, on the real supervisor and store', ({ chart, machine, paths }) => {
  const taken = new Set<string>();

  test.each<WorkPath | GoalPath>(paths)('$title', async (path) => {
    const transitions = await walk(path, subject);
    expect(transitions).toEqual(path.steps.flatMap(({ via }) => via));
    for (const id of transitions) taken.add(id);
  });

  test('together they take every transition', () => {
    const all = outlineOf(machine).transitions.map(({ id }) => id);
    console.log(
      `Transitions of the ${chart} chart covered: ${taken.size} of ${all.length}, by ${paths.length} generated paths`,
    );
    expect([...taken].toSorted()).toEqual(all.toSorted());
  });
});
