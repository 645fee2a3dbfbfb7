// The owner's own agent, and the channels on which it can be reached.
import { z } from 'zod';

const NUMBER = 'must be a phone number with its country code, such as +15555550100';
/** As people write one: with spaces, dashes, dots or brackets. */
const PhoneNumber = z
  .string(NUMBER)
  .transform((written) => written.replace(/\(0\)|[\s().\p{Pd}\p{Cf}]/gu, ''))
  .pipe(z.string().regex(/^\+[1-9]\d{6,14}$/, NUMBER));

const Numbers = z
  .strictObject(
    { owner: PhoneNumber, from: PhoneNumber },
    {
      error: ({ code }) =>
        code === 'invalid_type' ? "must be like { owner: '+15555550100', from: '+15555550199' }" : undefined,
    },
  )
  .refine(({ owner, from }) => owner !== from, {
    path: ['from'],
    message: "must be the agent's Twilio number, and not the owner's own",
  });

const TELEGRAM_ID = "must be the owner's numeric Telegram ID, such as 123456789, and not a @username";
const TelegramId = z
  .union(
    [
      z.int(),
      z
        .string()
        .trim()
        .regex(/^\d{1,15}$/, TELEGRAM_ID)
        .transform(Number),
    ],
    TELEGRAM_ID,
  )
  .pipe(z.number().positive(TELEGRAM_ID));

const ADDRESS = 'must be an https address with no query, such as https://agent.example.com';
/** Twilio signs this very address, so it is kept as it was written. Plain http is for a stand-in on this machine. */
const PublicUrl = z
  .string(ADDRESS)
  .trim()
  .regex(/^(?:https:\/\/[^\s/?#@]+|http:\/\/(?:127\.0\.0\.1|localhost)(?::\d+)?)(?:\/[^\s?#]*)?$/i, ADDRESS)
  .refine((url) => URL.canParse(url), ADDRESS)
  .transform((url) => url.replace(/^[^/]*\/\/[^/]*/, (origin) => origin.toLowerCase()).replace(/\/+$/, ''));

const PORT = 'must be a port from 1 to 65535';
const PERSONAL_PORT = 8788;

/** A key with nothing under it is the same as none. */
const orNone = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? undefined, schema.optional());

export const PersonalEntry = orNone(
  z
    .strictObject({
      name: z.string().trim().min(1).max(40),
      sms: orNone(Numbers),
      phone: orNone(Numbers),
      telegram: orNone(
        z.strictObject(
          { owner: TelegramId },
          { error: ({ code }) => (code === 'invalid_type' ? 'must be like { owner: 123456789 }' : undefined) },
        ),
      ),
      web: orNone(z.boolean('must be true or false')),
      public_url: orNone(PublicUrl),
      port: z.int(PORT).min(1, PORT).max(65_535, PORT).default(PERSONAL_PORT),
    })
    .refine(({ sms, phone, public_url }) => public_url !== undefined || !(sms ?? phone), {
      path: ['public_url'],
      message: 'is required for sms and phone: the https address at which Twilio reaches this machine',
    }),
);
export type PersonalSettings = NonNullable<z.infer<typeof PersonalEntry>>;
