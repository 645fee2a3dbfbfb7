import { isMap, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { z } from 'zod';
import type { Label } from '../access/labels.js';
import { FileProblem, lineAt, resemblesAudience } from './file-problem.js';

export interface FrontMatter {
  labels: Label[];
  title: string;
  /** Where the text after it begins. */
  end: number;
}

const OPENING = /^\s*---+[ \t]*\n/;
const CLOSING = /^[ \t]*(?:---+|\.\.\.)[ \t]*$/m;
/** An audience line that is set out as front matter, under a rule of some kind, in a place where it is not read. */
const MISPLACED =
  /^[ \t\\]*[-–—+][-–—+\\ \t]*\n\s*(?:[\w "'-]+[:=].*\n\s*){0,30}?["']?audience["']?[ \t]*[:=][ \t]*["'[]*[\w-]+["'\]]*[ \t\\]*(?:,.*)?$/im;

const Names = z.union([z.string().transform((names) => [names]), z.array(z.string()).min(1)]);

/** Reads the front matter of a text whose lines end in \n. Throws a FileProblem if its audience is in any doubt. */
export function readFrontMatter(text: string): FrontMatter {
  const matter = leadingBlock(text) ?? { labels: [], title: '', end: 0 };
  const misplaced = MISPLACED.exec(text.slice(Math.max(0, text.lastIndexOf('\n', matter.end - 1))));
  if (!misplaced) return matter;
  const line = lineAt(text, text.indexOf(misplaced[0]) + misplaced[0].length);
  throw new FileProblem('an audience counts only in front matter at the very top, between two lines of ---', line);
}

/** `finance`, or `Finance, legal` for text that needs both. */
export function labelsIn(names: string, line: number): Label[] {
  const labels = names.split(',').map((name) => name.replace(/^[\s"'“”‘’[]+|[\s"'“”‘’\]]+$/g, '').toLowerCase());
  if (labels.every((label) => /^[\p{L}\p{N}_-]{1,64}$/u.test(label))) return labels;
  throw new FileProblem('the audience must be a label, or several with commas between them', line);
}

function leadingBlock(text: string): FrontMatter | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const linesBefore = lineAt(text, start) - 1;
  const closing = CLOSING.exec(text.slice(start));
  if (!closing) throw new FileProblem('the front matter is never closed with ---', linesBefore);

  // YAML wants a space after the colon, and people often leave it out.
  const yaml = text.slice(start, start + closing.index).replace(/^([ \t]*[a-z_]+[ \t]*:)(?=[^\s/])/gim, '$1 ');
  const lineCounter = new LineCounter();
  const lineOf = (offset = 0) => linesBefore + lineCounter.linePos(offset).line;
  const document = parseDocument(yaml, { lineCounter, schema: 'failsafe', uniqueKeys: false });
  const [error] = document.errors;
  if (error)
    throw new FileProblem('the front matter is not valid YAML', lineOf(Math.min(error.pos[0], yaml.length - 1)));
  if (document.contents !== null && !isMap(document.contents)) {
    throw new FileProblem('the front matter must be lines of "key: value"', lineOf());
  }
  return { ...fieldsOf(document, lineOf), end: start + closing.index + closing[0].length };
}

function fieldsOf(document: Document, lineOf: (offset?: number) => number): Omit<FrontMatter, 'end'> {
  const fields = { labels: [] as Label[], title: '' };
  visit(document, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key)) return;
      const name = String(key.value).toLowerCase();
      const isTopLevel = path.at(-1) === document.contents;
      if (name === 'title' && isTopLevel && isScalar(value)) fields.title = String(value.value);
      if (!resemblesAudience(name)) return;
      const line = lineOf(key.range?.[0]);
      if (name !== 'audience' || !isTopLevel) {
        throw new FileProblem('this key looks like "audience", which must be spelled so and not be nested', line);
      }
      const names = Names.safeParse(JSON.parse(JSON.stringify(value)));
      fields.labels.push(...labelsIn(names.data?.join(',') ?? '', line));
    },
  });
  return fields;
}
