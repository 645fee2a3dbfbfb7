import { z } from 'zod';
import { optional } from './fields.js';

const DEFAULT_MODEL = 'claude-sonnet-5-6';
const DEFAULT_JEV = 'jev-latest';

const ProviderName = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['anthropic', 'openai', 'offline'], 'must be anthropic, openai or offline'));

const ModelId = z.string().trim().min(1);

const DOLLARS = 'must be a number of US dollars for a million tokens, such as 2.5';
const Dollars = z.number(DOLLARS).nonnegative(DOLLARS).optional();

/** US dollars for a million tokens of each kind. */
const Price = z.strictObject(
  { input: Dollars, output: Dollars, cache_read: Dollars, cache_write: Dollars },
  { error: ({ code }) => (code === 'invalid_type' ? 'must be like { input: 2, output: 10 }' : undefined) },
);
export type Price = z.infer<typeof Price>;

/** Who makes the side decisions, in place of the provider that converses. */
const Choices = z.strictObject(
  {
    provider: z.string('must be jev').trim().toLowerCase().pipe(z.literal('jev', 'must be jev')),
    id: ModelId.default(DEFAULT_JEV),
    price: Price.nullish(),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'must be { provider: jev }' : undefined) },
);

/** The configuration's `model` key, which may be left out. */
export const ModelEntry = optional(
  z
    .strictObject({
      provider: ProviderName.default('anthropic'),
      id: ModelId.optional(),
      price: Price.nullish(),
      choices: Choices.nullish(),
    })
    .refine(({ provider, id }) => provider !== 'openai' || id !== undefined, {
      path: ['id'],
      message: 'is required by the openai provider: give the name that your server knows the model by',
    })
    .transform(({ provider, id = DEFAULT_MODEL, price, choices }) => ({
      provider,
      id,
      ...(price && { price }),
      ...(choices && { choices }),
    })),
  {},
);
export type ModelEntry = z.infer<typeof ModelEntry>;
