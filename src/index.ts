export { Labelled } from './access/gate.js';
export type { Channel, Message, Press } from './actors/channel.js';
export type { Provider } from './actors/provider.js';
export type { Passage, Sources } from './actors/sources.js';
export { createRuntime, type RunningRuntime, type RuntimeOptions } from './embed.js';
export type { GiveUpReason, WorkContext, WorkEvent, WorkOrder } from './machines/work-protocol.js';
export { workMachine } from './machines/work.js';
export { defineTool, type Tool } from './tools/tool.js';
