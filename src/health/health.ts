import { z } from 'zod';

/** What the endpoint says. Every user of the machine can read it, so it holds no text, name or ID. */
export const Health = z.object({
  /** The process can do its work. The counts have no part in it, since a restart would not mend them. */
  ok: z.boolean(),
  /** `starting` until the first link. */
  slack: z.enum(['starting', 'up', 'down']),
  caughtUp: z.boolean(),
  storeWritable: z.boolean(),
  configurationBroken: z.boolean(),
  pending: z.int(),
  stuck: z.int(),
  uncertain: z.int(),
});
export type Health = z.infer<typeof Health>;

export const HEALTH_PATH = '/health';
export const LOOPBACK = '127.0.0.1';

export function healthUrl(port: number): string {
  return `http://${LOOPBACK}:${port}${HEALTH_PATH}`;
}
