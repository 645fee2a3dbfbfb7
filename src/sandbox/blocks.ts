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

/** Slack keeps no `block_id` of such a block. */
const Markdown = z
  .object({ type: z.literal('markdown'), text: z.string().min(1).max(12_000) })
  .transform((block) => ({ ...block, block_id: undefined }));

/** A message's blocks, within Slack's limits. */
export const Blocks = z
  .array(z.union([Actions, Markdown, Other]))
  .max(50)
  .refine((blocks) => distinct(blocks.map((block) => block.block_id)));

const Text = z.looseObject({ type: z.enum(['plain_text', 'mrkdwn']), text: z.string().min(1).max(3000) });

/** A Home tab, within Slack's limits. Only the blocks that the assistant uses are known. */
export const HomeView = z.object({
  type: z.literal('home'),
  blocks: z
    .array(
      z.discriminatedUnion('type', [
        z.object({
          type: z.literal('header'),
          text: z.looseObject({ type: z.literal('plain_text'), text: z.string().min(1).max(150) }),
        }),
        z.object({ type: z.literal('section'), text: Text, accessory: Button.optional() }),
        z.object({ type: z.literal('context'), elements: z.array(Text).min(1).max(10) }),
        z.object({ type: z.literal('divider') }),
      ]),
    )
    .max(100),
});
export type HomeView = z.infer<typeof HomeView>;

/** The buttons that a message shows now. */
export function buttonsOn(message: Record<string, unknown>): Button[] {
  return (Blocks.safeParse(message.blocks).data ?? []).flatMap((block, index) =>
    (Actions.safeParse(block).data?.elements ?? []).map((button) => ({
      ...button,
      block_id: block.block_id ?? `block${index}`,
    })),
  );
}
