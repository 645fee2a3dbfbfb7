import { relative, resolve, sep } from 'node:path';
import { z } from 'zod';
import type { Folder } from '../sources/folders.js';
import { Audience, labelOf, optional } from './fields.js';

const PATTERN = "must be a path or a pattern inside the source, in quotes, such as 'budgets/**'";

const Rule = z.strictObject(
  {
    match: z
      .string(PATTERN)
      .max(1000)
      .regex(/[^\s./\\]/, PATTERN)
      .refine((match) => !/(?:^|[/\\])\.\.(?:[/\\]|$)/.test(match), PATTERN)
      .refine((match) => !/^\s*!/.test(match), 'cannot begin with !, since a rule only narrows. Use ? for a real !'),
    audience: Audience,
    optional: z.boolean().default(false),
  },
  "must be like { match: 'budgets/**', audience: finance }",
);

export const SourceEntry = z.strictObject({
  path: z.string().min(1),
  audience: Audience,
  rules: optional(z.array(Rule, 'must be a list of rules'), []),
  export: z.boolean().default(false),
  url: z
    .url({ protocol: /^https?$/, error: 'must be an address that begins with https:// or http://', abort: true })
    .refine((url) => !new URL(url).username && !new URL(url).password, 'must hold no password: it is shown in answers')
    .optional(),
});

/** `base` is the configuration's folder. */
export function folderOf(base: string, entry: z.infer<typeof SourceEntry>): Folder {
  const path = resolve(base, entry.path);
  return {
    path,
    name: relative(base, path).replaceAll(sep, '/'),
    label: labelOf(entry.audience),
    rules: entry.rules.map((rule) => ({ match: rule.match, label: labelOf(rule.audience), optional: rule.optional })),
    isExport: entry.export,
    url: entry.url,
  };
}
