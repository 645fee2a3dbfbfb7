import { distance } from 'fastest-levenshtein';
import { holdsBankDetails } from '../access/bank-details.js';

/** Why a file is withheld. The message holds none of its text, so it may be logged. */
export class FileProblem extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** A line about a file, fit to be shown to the operator. Its name can hold an account number. */
export function masked(problem: string): string {
  return holdsBankDetails(problem) ? problem.replace(/\d/g, '#') : problem;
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
