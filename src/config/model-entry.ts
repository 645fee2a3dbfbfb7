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

/** Who makes the side decisions, in place of the provider that converses. */
const Choices = z.strictObject(
  {
    provider: z.string('must be jev').trim().toLowerCase().pipe(z.literal('jev', 'must be jev')),
    id: ModelId.default(DEFAULT_JEV),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'must be { provider: jev }' : undefined) },
);

/** The configuration's `model` key, which may be left out. */
export const ModelEntry = optional(
  z
    .strictObject({ provider: ProviderName.default('anthropic'), id: ModelId.optional(), choices: Choices.nullish() })
    .refine(({ provider, id }) => provider !== 'openai' || id !== undefined, {
      path: ['id'],
      message: 'is required by the openai provider: give the name that your server knows the model by',
    })
    .transform(({ provider, id = DEFAULT_MODEL, choices }) => ({ provider, id, ...(choices && { choices }) })),
  {},
);
export type ModelEntry = z.infer<typeof ModelEntry>;
