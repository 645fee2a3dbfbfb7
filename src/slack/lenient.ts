import { z } from 'zod';

/** An array without the members that cannot be parsed, so that one odd member does not cost the rest. */
export function lenientArray<T>(member: z.ZodType<T>) {
  return z.array(z.unknown()).transform((all) =>
    all.flatMap((one) => {
      const parsed = member.safeParse(one);
      return parsed.success ? [parsed.data] : [];
    }),
  );
}
