// The keys that make it safe to leave running.
import { z } from 'zod';
import { Conversation, Name, named, optional } from './fields.js';

export const ANYONE = 'anyone';
const NONE = 'none';
/** Roughly a thousand ordinary turns of the default model. */
export const DAILY_DOLLARS = 25;

const like = (example: string) => ({
  error: ({ code }: { code?: string }) => (code === 'invalid_type' ? `must be like ${example}` : undefined),
});

/** Unlike other keys, `trial:` with nothing under it is not the same as none: it is a trial for the owner alone. */
export const TrialEntry = z.preprocess(
  (value) => (value === null || value === true ? {} : value === false ? undefined : value),
  z
    .strictObject(
      {
        people: optional(
          z.union([Name.pipe(z.literal(ANYONE)), z.array(Name)], 'must be a list of people, or the word anyone'),
          [],
        ),
        channels: z.preprocess(
          (value) => (value === null ? [] : value),
          z.array(Conversation, 'must be a list of channel IDs, such as [C012AB3CD]').optional(),
        ),
      },
      like('{ people: [founder], channels: [C012AB3CD] }'),
    )
    .optional(),
);

const CAP = 'must be a number of US dollars a day, such as 25, or the word none';
const Cap = z
  .union([z.number().nonnegative(CAP), z.string().trim().toLowerCase().pipe(z.literal(NONE))], CAP)
  .transform((cap) => (cap === NONE ? Infinity : cap));

export const CapsEntry = optional(
  z.strictObject(
    {
      daily: optional(Cap, DAILY_DOLLARS).prefault(null),
      per_person: optional(Cap, NONE).prefault(null),
      people: named(Cap).prefault({}),
    },
    like('{ daily: 25, per_person: 5 }'),
  ),
  {},
);

const PORT = 'must be a port from 1 to 65535';
const SECONDS = 'must be a number of seconds, from 0.1 to 86400';
export const HealthEntry = optional(
  z.strictObject(
    {
      port: optional(z.int(PORT).min(1, PORT).max(65_535, PORT).optional(), undefined),
      alert_seconds: optional(z.number(SECONDS).min(0.1, SECONDS).max(86_400, SECONDS).optional(), undefined),
    },
    like('{ port: 8787 }'),
  ),
  {},
);

/** Catching up reads a week back, and must find nothing there that has been forgotten. */
const LEAST_DAYS = 14;
const DAYS = `must be a whole number of days, ${LEAST_DAYS} or more`;
export const RetentionEntry = optional(
  z.strictObject({ days: optional(z.int(DAYS).min(LEAST_DAYS, DAYS).optional(), undefined) }, like('{ days: 90 }')),
  {},
);
