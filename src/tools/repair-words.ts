// How people correct an answer, and close a repair item, with no model.
import { phraseIn } from './command-words.js';

const CORRECTION = /^[\s,:*_]*`?correction[\s*_`]*[:：][*_`]*/i;
/** A name with spaces is taken only between backticks. */
const FILE_NAME = /`([^`\n]{1,300}\.[a-z][a-z\d]{1,7})`|^[("“'‘*_]*(.{1,300}?\.[a-z][a-z\d]{1,7})(?:['’]s)?\W*_*$/i;
const NAMES_TAKEN = 3;

/** What follows `correction:`, if the message begins with that. A quotation of one does not. */
export function correctionIn(message: string, assistantName: string): string | undefined {
  const words = message.trim();
  const isNamed = words.toLowerCase().startsWith(assistantName.toLowerCase());
  for (const text of [words, ...(isNamed ? [words.slice(assistantName.length)] : [])])
    if (CORRECTION.test(text)) return text.replace(CORRECTION, '').trim();
  return undefined;
}

/** The item's ID, if the whole message is `repaired ID`. */
export function repairedIn(message: string, assistantName: string): string | undefined {
  const phrase = phraseIn(message, assistantName);
  return phrase.says === 'words' ? /^repaired:?\s+`?(r[\da-f]{8,20})$/.exec(phrase.words)?.[1] : undefined;
}

/** The first few things in a text that look like a file's name. */
export function fileNamesIn(text: string): string[] {
  const names = (text.match(/`[^`\n]{1,300}`|[^\s`]+/g) ?? []).flatMap((word) => {
    const [, quoted, bare] = (word.length <= 320 && FILE_NAME.exec(word)) || [];
    return quoted ?? bare ?? [];
  });
  return [...new Set(names)].slice(0, NAMES_TAKEN);
}

/** `Venue.md` means `docs/venue.md`, and not `docs/old-venue.md`. */
export function isCalled(source: string, name: string): boolean {
  return `/${source}`.toLowerCase().endsWith(`/${name.replace(/^\.?\//, '')}`.toLowerCase());
}
