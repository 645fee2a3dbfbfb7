import { isUtf8 } from 'node:buffer';
import { holdsBankDetails } from '../access/bank-details.js';
import { Labelled } from '../access/gate.js';
import { union, type Label } from '../access/labels.js';
import { splitAtFences } from './fences.js';
import { FileProblem } from './file-problem.js';
import { readFrontMatter } from './front-matter.js';

/** A file as labelled runs of Markdown. It is not cut into passages until a clearance says which runs exist. */
export interface SourceDocument {
  name: string;
  title: Labelled<string>;
  runs: Labelled<string>[];
  /** What bank and card details in it get on top. */
  bankLabel: Label;
  /** Every label that matters to it. */
  labels: Label[];
}

export interface Labelling {
  /** The audiences of the sources that hold the file. */
  labels: readonly Label[];
  bankLabel: Label;
}

/** Throws a FileProblem if the file's labels cannot be read with certainty. */
export function parseDocument(name: string, bytes: Uint8Array, { labels, bankLabel }: Labelling): SourceDocument {
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  const matter = readFrontMatter(text);
  // The name and the title are shown with every passage.
  const base = union(labels, matter.labels, holdsBankDetails(name) ? [bankLabel] : []);
  const title = new Labelled(holdsBankDetails(matter.title) ? '' : matter.title, base);
  const runs = splitAtFences(text, matter.end, base);
  return {
    name,
    title,
    runs,
    bankLabel,
    labels: union(
      base,
      [bankLabel],
      runs.flatMap((run) => run.labels),
    ),
  };
}

function decode(bytes: Uint8Array): string {
  // In another encoding a label would go unrecognised, and its text would be open.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileProblem('it is not UTF-8 text: save it as UTF-8');
  return new TextDecoder().decode(bytes);
}
