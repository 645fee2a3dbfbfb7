import { z } from 'zod';
import { optional } from './fields.js';

const off = () => z.boolean('must be true or false').default(false);

const Honcho = z.strictObject(
  {
    // The SDK drops a path, and would send the key to whatever else is at that host.
    url: z
      .url({ protocol: /^https?$/, error: 'must be an address that begins with https:// or http://', abort: true })
      .refine(
        (url) => new URL(url).href === `${new URL(url).origin}/`,
        'must be a host alone, with no path or password',
      )
      .transform((url) => new URL(url).origin),
    /** Begins the name of each workspace. It has no default, since two installations must not share one. */
    workspace: z.string().regex(/^[\w-]{1,64}$/, 'must be one word of letters, digits, - and _'),
    derive: off(),
    dream: off(),
    summaries: off(),
    peer_cards: off(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'must be like { url: ADDRESS, workspace: NAME }' : undefined) },
);
export type HonchoEntry = z.infer<typeof Honcho>;

export const MemoryEntry = optional(
  z.strictObject(
    { read: off(), write: off(), honcho: Honcho.optional() },
    { error: ({ code }) => (code === 'invalid_type' ? 'must be like { read: true, write: true }' : undefined) },
  ),
  {},
);
export type MemoryEntry = z.infer<typeof MemoryEntry>;
