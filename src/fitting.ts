// A terminal breaks a long line in the middle of a word, and goes on under the first column of a table.
import { printable } from './text.js';

/** With less room than this for its last column, a row goes on near the margin instead. */
const LEAST_ROOM = 18;

export function print(text: string): void {
  console.log(fitted(printable(text)));
}

/** Breaks long lines between words, and goes on under the last column. A long path or address is left whole. */
export function fitted(text: string, width = widthOf(process.stdout)): string {
  return text.replace(/[^\n]+/g, (line) => (line.length > width ? broken(line, width) : line));
}

/** Lines are broken only on a terminal, so that one in a file or a pipe can be searched for. */
export function widthOf({ isTTY, columns }: NodeJS.WriteStream): number {
  return (isTTY && columns) || Infinity;
}

function broken(line: string, width: number): string {
  // Quoted words keep their bar on every line, so that none can pass for the program's own.
  const quote = /^ +\| /.exec(line)?.[0];
  const lead = quote ?? /^.* {2}(?=\S)/.exec(line)?.[0] ?? '';
  const isCramped = !quote && width - lead.length < LEAST_ROOM;
  const margin = quote ?? ' '.repeat(isCramped ? line.search(/\S/) + 4 : lead.length);
  const room = Math.max(LEAST_ROOM, width - margin.length);
  const parts = line.slice(lead.length).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'gsu')) ?? [];
  const rest = parts.join(`\n${margin}`);
  return isCramped ? `${lead.trimEnd()}\n${margin}${rest}` : lead + rest;
}
