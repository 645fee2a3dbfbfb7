export { Sandbox } from '../sandbox/sandbox.js';
export { goalPaths, type GoalPath } from './goals/model.js';
export type { Subject } from './subject.js';
export type { Venue } from './venue.js';
export { walk } from './walk.js';
export { workPaths, type WorkPath } from './work-model.js';
