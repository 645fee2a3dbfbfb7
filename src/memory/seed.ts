// Reads a seed file into items, each with every label that was written on it or around it. It decides nothing.
import type { Label } from '../access/labels.js';
import { readCsv } from '../formats/csv.js';
import { FileProblem } from '../sources/file-problem.js';
import { plainText } from '../sources/file-text.js';
import { readLines } from './seed-lines.js';
import { readRows, type Seed } from './seed-rows.js';

/** Throws a FileProblem if the file, or a label in it, cannot be read with certainty. `defined` are the real labels. */
export function readSeed(name: string, bytes: Uint8Array, defined: readonly Label[]): Seed[] {
  if (!/\.(?:md|markdown|txt|csv|tsv)$/i.test(name)) throw new FileProblem('it must be a .md, .txt, .csv or .tsv file');
  const text = plainText(bytes).markdown.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  if (!/sv$/i.test(name)) return readLines(text, defined);
  return readCsv(text, /tsv$/i.test(name)).blocks.flatMap((block) =>
    block.kind === 'table' ? readRows(block.rows, defined) : [],
  );
}
