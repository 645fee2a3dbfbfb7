import { holdsBankDetails } from '../access/bank-details.js';
import { Labelled } from '../access/gate.js';
import { union, type Label } from '../access/labels.js';
import { GAPS, snapshotNote } from '../wording/sources.js';
import { splitAtFences } from './fences.js';
import { plainText, type FileText } from './file-text.js';
import { NO_FRONT_MATTER, readFrontMatter, type FrontMatter } from './front-matter.js';
import { labelsOfName } from './gaps.js';
import { meetingIn, tidy, type Meeting } from './meetings.js';
import { refuseStrayLabel } from './stray-labels.js';

/** A file as labelled runs of Markdown. It is not cut into passages until a clearance says which runs exist. */
export interface SourceDocument {
  name: string;
  /** Its labels are the whole file's, and cover the meeting, the snapshot and the omission too. */
  title: Labelled<string>;
  /** `endsLine` is about where a fence stands, and says nothing of the text. */
  runs: { content: Labelled<string>; endsLine: boolean }[];
  /** What bank and card details in it get on top. */
  bankLabel: Label;
  /** Each set of labels that some of it may have, the whole file's first. */
  parts: Label[][];
  meeting?: Meeting;
  /** The note that presents it as a copy. */
  snapshot?: string;
  /** What the converter had to leave out. */
  omitted?: string;
}

export interface Labelling {
  /** The audiences of the sources and rules that cover the file. */
  labels: readonly Label[];
  bankLabel: Label;
  /** Every label that restricts anything. */
  defined: readonly Label[];
  isExport?: boolean;
}

/** Reads a Markdown or text file. Throws a FileProblem if its labels cannot be read with certainty. */
export function parseDocument(name: string, bytes: Uint8Array, labelling: Labelling): SourceDocument {
  return documentOf(name, plainText(bytes), labelling);
}

/** Throws a FileProblem if the text's labels cannot be read with certainty. */
export function documentOf(name: string, { markdown, converted }: FileText, labelling: Labelling): SourceDocument {
  const { bankLabel, defined, isExport } = labelling;
  const text = markdown.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const matter = converted ? matterOf(converted) : readFrontMatter(text);
  const base = union(labelsOfName(name, labelling), matter.labels);
  const fenced = splitAtFences(text, matter.end, base);
  for (const run of fenced) refuseStrayLabel(text, run, defined);
  const parts = [base, union(base, [bankLabel]), ...fenced.map((run) => run.labels)];
  const { fields } = matter;
  return {
    name,
    // The title is shown with every passage.
    title: new Labelled(holdsBankDetails(matter.title) ? '' : matter.title, base),
    runs: fenced.map(({ start, end, labels }) => ({
      content: new Labelled(text.slice(start, end), labels),
      endsLine: text[end - 1] === '\n',
    })),
    bankLabel,
    parts: [...new Map(parts.map((labels) => [labels.join(' '), labels])).values()],
    meeting: meetingIn(fields),
    snapshot: converted || isExport ? snapshotNote(tidy(fields.updated) ?? tidy(fields.date)) : undefined,
    omitted: converted?.omitted && holdsBankDetails(converted.omitted) ? GAPS.unnamedPart : converted?.omitted,
  };
}

/** Dashes at the top of converted text are only a rule, so what the converter learned stands in for front matter. */
function matterOf({ date, meeting, isTranscript }: NonNullable<FileText['converted']>): FrontMatter {
  return { ...NO_FRONT_MATTER, fields: { date, meeting, kind: isTranscript ? 'transcript' : undefined } };
}
