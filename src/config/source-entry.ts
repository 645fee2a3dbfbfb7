import { relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import { conversationLabel } from '../access/labels.js';
import type { Folder } from '../sources/folders.js';
import { Conversation, Name } from './fields.js';

export const SourceEntry = z.strictObject({
  path: z.string().min(1),
  audience: z.union([Name, z.strictObject({ channel: Conversation })], 'must be a label, or { channel: C012AB3CD }'),
});

/** `base` is the configuration's folder. */
export function folderOf(base: string, { path: written, audience }: z.infer<typeof SourceEntry>): Folder {
  const path = resolve(base, written);
  const label = typeof audience === 'string' ? audience : conversationLabel(audience.channel);
  return { path, name: relative(base, path).replaceAll(sep, '/'), label };
}
