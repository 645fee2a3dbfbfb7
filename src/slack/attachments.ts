import { z } from 'zod';
import type { AttachedFile } from '../persistence/input-records.js';
import { escape } from './mrkdwn.js';

const UNNAMED = 'unnamed';

export interface RichText {
  text?: string;
  value?: number;
  url?: string;
  elements?: RichText[];
}

const RichText: z.ZodType<RichText> = z.lazy(() =>
  z.object({
    text: z.string().optional(),
    value: z.number().optional(),
    url: z.string().optional(),
    elements: z.array(RichText).optional(),
  }),
);

// These shapes are barely documented. One that differs must not cost the message that carries it.
const Block = z.object({ rows: z.array(z.array(RichText.nullable())).optional() }).catch({});

export const File = z
  .object({
    id: z
      .string()
      .regex(/^\w{1,64}$/)
      .optional(),
    name: z.string().optional(),
  })
  .catch({});

export const Attachment = z
  .object({
    is_share: z.boolean().optional(),
    author_name: z.string().optional(),
    text: z.string().optional(),
    blocks: z.array(Block).optional(),
  })
  .catch({});

/**
 * Files, forwards and pasted tables, as lines of Slack's markup. The preview of a pasted link is left out, even that
 * of a Slack message: Slack may show it to some of the room and not to the rest.
 */
export function attachedText(files: z.infer<typeof File>[], attachments: z.infer<typeof Attachment>[]): string[] {
  const forwards = attachments.filter((attachment) => attachment.is_share);
  const tables = attachments
    .filter((attachment) => !attachment.is_share)
    .flatMap(({ blocks = [] }) => blocks.flatMap(({ rows }) => (rows ? [rows] : [])));
  return [
    ...files.map(({ name = UNNAMED }) => `[attached file: ${inert(name)}]`),
    ...forwards.map(({ author_name = 'someone', text = '' }) =>
      `Forwarded from ${inert(author_name)}:\n${text}`.replace(/^/gm, '&gt; '),
    ),
    ...tables.map((rows) => rows.map((row) => `| ${row.map((cell) => inert(wordsOf(cell))).join(' | ')} |`).join('\n')),
  ];
}

export function attachedFiles(files: z.infer<typeof File>[]): AttachedFile[] {
  return files.flatMap(({ id, name = UNNAMED }) => (id ? [{ id, name: name.replace(/\s+/g, ' ') }] : []));
}

function wordsOf(node: RichText | null): string {
  return node?.elements?.map(wordsOf).join('') ?? String(node?.text ?? node?.value ?? node?.url ?? '');
}

function inert(text: string): string {
  return escape(text).replace(/\s+/g, ' ');
}
