import type { Block } from './blocks.js';

export interface Converted {
  markdown: string;
  /** YYYY-MM-DD, from the document's own content or metadata. */
  date?: string;
  /** The meeting's ID, if the file states one. */
  meeting?: string;
  isTranscript?: boolean;
  /** A sentence about visible content that could not be read. */
  omitted?: string;
}

/** What a format's reader finds. Readers give plain text, and only blocks.ts and table.ts write Markdown. */
export interface Reading extends Omit<Converted, 'markdown'> {
  blocks: Block[];
  /** From its metadata, where someone may have put a label. */
  title?: string;
}

/** The first real day that a text gives as YYYY-MM-DD. */
export function dateIn(text = ''): string | undefined {
  const day = /(?<!\d)(?:19[89]|2\d\d)\d-\d\d-\d\d(?!\d)/.exec(text)?.[0];
  const time = Date.parse(day ?? '');
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === day ? day : undefined;
}

export function sentences(omitted: Iterable<string>): string | undefined {
  return [...omitted].join('. ') || undefined;
}
