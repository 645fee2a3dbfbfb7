import { z } from 'zod';
import { conversationLabel, type Label } from '../access/labels.js';

const slackId = (pattern: RegExp, what: string) =>
  z.string(`must be ${what}`).trim().toUpperCase().regex(pattern, `must be ${what}`);
export const Account = slackId(
  /^[UW][A-Z\d]*\d[A-Z\d]*$|^[UW][A-Z]{8,}$/,
  'a Slack member ID such as U012AB3CD, not a name',
);
export const Conversation = slackId(
  /^[CG][A-Z\d]*\d[A-Z\d]*$|^[CG][A-Z]{8,}$/,
  'a Slack channel ID such as C012AB3CD, not a name',
);
/** What "Copy link" gives will do: /lists/TEAM/ID. */
export const ListId = z.preprocess(
  (value) => (typeof value === 'string' ? (/^https:\/\/[^/]+\/lists\/\w+\/(\w+)/.exec(value)?.[1] ?? value) : value),
  slackId(/^F(?=[A-Z]*\d|[A-Z]{8})[A-Z\d]{6,63}$/, "a List's ID such as F012AB3CD, or its link, not a name"),
);

/** People and labels are matched without regard to case, as labels are in files. */
export const Name = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\p{L}\p{N}_-]{1,64}$/u, 'must be one word of letters, digits, - and _');

export const Audience = z.union(
  [Name, z.strictObject({ channel: Conversation })],
  'must be a label, or { channel: C012AB3CD }',
);

export function labelOf(audience: z.infer<typeof Audience>): Label {
  return typeof audience === 'string' ? audience : conversationLabel(audience.channel);
}

/** A key with nothing under it is null in YAML, and means the same as a key that is left out. */
export const optional = <T extends z.ZodType>(schema: T, empty: z.input<T>) =>
  z.preprocess((value) => value ?? empty, schema);

/** `Finance` and `finance` would silently become one entry, with the later one's members. */
export const named = <T extends z.ZodType>(entry: T) =>
  z.preprocess(
    (value, context) => {
      const keys = Object.keys(value ?? {});
      for (const [index, key] of keys.entries()) {
        const isRepeat = keys.findIndex((other) => other.toLowerCase() === key.toLowerCase()) < index;
        if (isRepeat) context.addIssue({ code: 'custom', path: [key], message: 'is listed twice' });
      }
      return value ?? {};
    },
    z.record(Name, entry),
  );
