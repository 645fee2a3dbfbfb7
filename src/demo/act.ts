import { z } from 'zod';
import { ThreadworkError } from '../errors.js';

/** Slack's own limit. */
const MAX_MESSAGE_CHARS = 40_000;

const Text = z.string().trim().min(1, 'is empty').max(MAX_MESSAGE_CHARS, `is over ${MAX_MESSAGE_CHARS} characters`);
const inRoom = { person: z.string(), room: z.string() };

/** Something that a visitor to the demo does. */
export const Act = z.discriminatedUnion('type', [
  z.object({ type: z.literal('say'), ...inRoom, text: Text, thread: z.string().optional() }),
  z.object({ type: z.enum(['add', 'remove']), ...inRoom }),
  z.object({ type: z.literal('press'), ...inRoom, message: z.string(), button: z.string() }),
  z.object({ type: z.literal('open_home'), person: z.string() }),
  z.object({ type: z.literal('press_home'), person: z.string(), value: z.string() }),
  z.object({ type: z.literal('tick'), task: z.string(), done: z.boolean() }),
  z.object({ type: z.literal('assign'), task: z.string(), people: z.array(z.string()).max(10) }),
  z.object({ type: z.literal('scene'), scene: z.string() }),
  z.object({ type: z.literal('drop_response'), armed: z.boolean() }),
  z.object({ type: z.enum(['kill', 'start']) }),
]);
export type Act = z.infer<typeof Act>;

export function refuse(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}
