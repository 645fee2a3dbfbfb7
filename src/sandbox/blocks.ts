import { z } from 'zod';

const distinct = (ids: readonly (string | undefined)[]) => {
  const given = ids.filter((id) => id !== undefined);
  return new Set(given).size === given.length;
};

const Id = z.string().min(1).max(255).optional();

const Button = z.looseObject({
  type: z.literal('button'),
  text: z.looseObject({ type: z.literal('plain_text'), text: z.string().min(1).max(75) }),
  action_id: Id,
  value: z.string().min(1).max(2000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});
export type Button = z.infer<typeof Button> & { block_id: string };

const Actions = z.looseObject({
  type: z.literal('actions'),
  block_id: Id,
  text: z.undefined().optional(),
  elements: z
    .array(Button)
    .min(1)
    .max(25)
    .refine((buttons) => distinct(buttons.map((button) => button.action_id))),
});

const Other = z.looseObject({
  type: z.string().refine((type) => type !== 'actions'),
  block_id: Id,
  text: z.looseObject({ text: z.string().min(1).max(3000) }).optional(),
});

/** A message's blocks, within Slack's limits. */
export const Blocks = z
  .array(z.union([Actions, Other]))
  .max(50)
  .refine((blocks) => distinct(blocks.map((block) => block.block_id)));

/** The buttons that a message shows now. */
export function buttonsOn(message: Record<string, unknown>): Button[] {
  return (Blocks.safeParse(message.blocks).data ?? []).flatMap((block, index) =>
    (Actions.safeParse(block).data?.elements ?? []).map((button) => ({
      ...button,
      block_id: block.block_id ?? `block${index}`,
    })),
  );
}
