import { FileProblem } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';

export const MAX_FILE_MB = 50;
/** Office XML is about twenty times its text. */
export const MAX_UNPACKED_MB = 250;
const MAX_CHARS = 10_000_000;
/** Far past any real document, and well within the call stack. */
const MAX_DEPTH = 400;

/** Counts text as it is read, so that too long a file is refused before the rest of it is held in memory. */
export function textBudget(): (chars: number) => void {
  let spent = 0;
  return (chars) => {
    spent += chars;
    if (spent > MAX_CHARS) throw new FileProblem(unreadable.tooLong(MAX_CHARS / 1e6));
  };
}

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new FileProblem(unreadable.tooDeep(MAX_DEPTH));
}
