import { ThreadworkError } from '../errors.js';
import { goalMachine } from '../machines/goal.js';
import { outlineOf, type Outline } from '../machines/outline.js';
import { workMachine } from '../machines/work.js';

const MACHINES = [workMachine, goalMachine];

export function chartNamed(name: string): Outline {
  const machine = MACHINES.find(({ id }) => id === name.toLowerCase());
  if (machine) return outlineOf(machine);
  const known = MACHINES.map(({ id }) => id).join(', ');
  throw new ThreadworkError('bad_usage', `There is no chart called "${name}". This version has: ${known}.`);
}
