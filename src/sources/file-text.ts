import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { MAX_FILE_MB } from '../formats/limits.js';
import { unreadable } from '../wording/formats.js';
import { FileProblem } from './file-problem.js';

export const MAX_FILE_BYTES = MAX_FILE_MB * 2 ** 20;

/** A file as Markdown, before any label in it has been read. */
export const FileText = z.object({
  markdown: z.string(),
  /** What the converter learned. Absent for Markdown and text, which may have front matter instead. */
  converted: z
    .object({
      date: z.string().optional(),
      meeting: z.string().optional(),
      isTranscript: z.boolean().optional(),
      omitted: z.string().optional(),
    })
    .optional(),
});
export type FileText = z.infer<typeof FileText>;

export function isPlainText(name: string): boolean {
  return /\.(?:md|markdown|txt)$/i.test(name);
}

export function refuseOversize(size: number): void {
  if (size > MAX_FILE_BYTES) throw new FileProblem(unreadable.tooLarge(MAX_FILE_MB));
}

export function plainText(bytes: Uint8Array): FileText {
  // In another encoding a label would go unrecognised, and its text would be open.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileProblem(unreadable.notUtf8);
  return { markdown: new TextDecoder().decode(bytes) };
}
