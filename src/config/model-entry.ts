import { z } from 'zod';
import { optional } from './fields.js';

const DEFAULT_MODEL = 'claude-sonnet-5-6';

const ProviderName = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(['anthropic', 'openai', 'offline'], 'must be anthropic, openai or offline'));

/** The configuration's `model` key, which may be left out. */
export const ModelEntry = optional(
  z
    .strictObject({ provider: ProviderName.default('anthropic'), id: z.string().trim().min(1).optional() })
    .refine(({ provider, id }) => provider !== 'openai' || id !== undefined, {
      path: ['id'],
      message: 'is required by the openai provider: give the name that your server knows the model by',
    })
    .transform(({ provider, id = DEFAULT_MODEL }) => ({ provider, id })),
  {},
);
export type ModelEntry = z.infer<typeof ModelEntry>;
