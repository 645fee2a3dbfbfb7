// A tool of your own, with tests generated from the Work chart. Run it with: node examples/budget-tool.mjs
import { test } from 'node:test';
import { defineTool, Labelled } from 'threadwork';
import { walk, workPaths } from 'threadwork/testing';
import { z } from 'zod';

const SAMPLE_BUDGETS = { sound: '2,450', catering: '7,900' };

// To use it: await createRuntime({ config: 'threadwork.yaml', tools: [budget] })
const budget = defineTool({
  name: 'budget',
  description: 'What is left of a budget.',
  input: z.object({ line: z.enum(['sound', 'catering']) }),
  run({ line }, { gate }) {
    // Return the figure without this line, and every path on which an outsider joins will fail.
    const left = gate.admit(new Labelled(SAMPLE_BUDGETS[line], ['finance']));
    return { text: left ?? 'No such budget is on record.', failed: false };
  },
});

for (const path of workPaths()) {
  await test(path.title, async () => {
    await walk(path, {
      tools: [budget],
      calls: [{ name: 'budget', input: { line: 'sound' } }],
      labels: ['finance'],
      secret: SAMPLE_BUDGETS.sound,
    });
  });
}
