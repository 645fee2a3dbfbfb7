import { isUtf8 } from 'node:buffer';
import { holdsBankDetails } from '../access/bank-details.js';
import { Labelled } from '../access/gate.js';
import { union, type Label } from '../access/labels.js';
import { splitAtFences } from './fences.js';
import { FileProblem } from './file-problem.js';
import { readFrontMatter } from './front-matter.js';
import { refuseStrayLabel } from './stray-labels.js';

/** A file as labelled runs of Markdown. It is not cut into passages until a clearance says which runs exist. */
export interface SourceDocument {
  name: string;
  title: Labelled<string>;
  /** `endsLine` is about where a fence stands, and says nothing of the text. */
  runs: { content: Labelled<string>; endsLine: boolean }[];
  /** What bank and card details in it get on top. */
  bankLabel: Label;
  /** Every label that matters to it. */
  labels: Label[];
}

export interface Labelling {
  /** The audiences of the sources that hold the file. */
  labels: readonly Label[];
  bankLabel: Label;
  /** Every label that restricts anything. */
  defined: readonly Label[];
}

/** Throws a FileProblem if the file's labels cannot be read with certainty. */
export function parseDocument(
  name: string,
  bytes: Uint8Array,
  { labels, bankLabel, defined }: Labelling,
): SourceDocument {
  const text = decode(bytes).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const matter = readFrontMatter(text);
  // The name and the title are shown with every passage.
  const base = union(labels, matter.labels, holdsBankDetails(name) ? [bankLabel] : []);
  const title = new Labelled(holdsBankDetails(matter.title) ? '' : matter.title, base);
  const fenced = splitAtFences(text, matter.end, base);
  for (const run of fenced) refuseStrayLabel(text, run, defined);
  const runs = fenced.map(({ start, end, labels: own }) => ({
    content: new Labelled(text.slice(start, end), own),
    endsLine: text[end - 1] === '\n',
  }));
  return {
    name,
    title,
    runs,
    bankLabel,
    labels: union(
      base,
      [bankLabel],
      fenced.flatMap((run) => run.labels),
    ),
  };
}

function decode(bytes: Uint8Array): string {
  // In another encoding a label would go unrecognised, and its text would be open.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new FileProblem('it is not UTF-8 text: save it as UTF-8');
  return new TextDecoder().decode(bytes);
}
