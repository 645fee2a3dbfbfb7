#!/usr/bin/env node
// An old Node must get as far as being told so. It could not even load the rest, which is therefore imported late.
import { nodeProblem } from './own-package.js';

const problem = nodeProblem(process.versions.node);
if (problem) {
  console.error(`threadwork: ${problem}`);
  process.exit(1);
}

const { fail, leaveOnTrouble } = await import('./leaving.js');
leaveOnTrouble();
try {
  const { buildProgram } = await import('./program.js');
  await buildProgram().parseAsync();
} catch (error) {
  fail(error);
}
