import { distance } from 'fastest-levenshtein';

/** Why a file is withheld. The message holds none of its text, so it may be logged. */
export class FileProblem extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Whether a word is `audience` or a slip for it. Ignoring a slip would leave its text open. */
export function resemblesAudience(word: string): boolean {
  const written = word.trim().toLowerCase();
  // Two letters away is also where "ambience" is.
  return distance(written, 'audience') <= (written.includes('d') ? 2 : 1);
}
