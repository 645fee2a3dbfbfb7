export { Sandbox } from '../sandbox/sandbox.js';
export { workPaths, type WorkPath } from './paths.js';
export type { Venue } from './venue.js';
export { walk, type Subject } from './walk.js';
