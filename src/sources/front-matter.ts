import { isMap, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { z } from 'zod';
import type { Label } from '../access/labels.js';
import { FileProblem, lineAt, resemblesAudience } from './file-problem.js';

export interface FrontMatter {
  labels: Label[];
  /** With its date and status, if it gives them: a hold must not read as a booking. */
  title: string;
  /** Its other fields, by their keys in lower case. */
  fields: Partial<Record<string, string>>;
  /** Where the text after it begins. */
  end: number;
}

const OPENING = /^[\s\p{Cf}]*---+[^\S\n]*\n/u;
const CLOSING = /^[^\S\n]*(?:---+|\.\.\.)[^\S\n]*$/m;
const KEY_LINE = /^[^\S\n]*["']?(?:[\w-]+|meeting id)["']?[^\S\n]*:/im;
export const NO_FRONT_MATTER: FrontMatter = { labels: [], title: '', fields: {}, end: 0 };

const Names = z.union([z.string().transform((names) => [names]), z.array(z.string()).min(1)]);

/** `finance`, or `Finance, legal` for text that needs both. */
export function labelsIn(names: string, line: number): Label[] {
  const labels = names.split(',').map((name) => name.replace(/^[\s"'“”‘’[]+|[\s"'“”‘’\]]+$/g, '').toLowerCase());
  if (labels.every((label) => /^[\p{L}\p{N}_-]{1,64}$/u.test(label))) return labels;
  throw new FileProblem('the audience must be a label, or several with commas between them', line);
}

/** Reads the front matter of a text whose lines end in \n. Throws a FileProblem if it is broken. */
export function readFrontMatter(text: string): FrontMatter {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return NO_FRONT_MATTER;
  const linesBefore = lineAt(text, start) - 1;
  const closing = CLOSING.exec(text.slice(start));
  // With no key in sight, those dashes were only a rule.
  const opening = closing
    ? text.slice(start, start + closing.index)
    : (text.slice(start).trimStart().split('\n', 1)[0] ?? '');
  if (opening.trim() !== '' && !KEY_LINE.test(opening) && !/audience/i.test(opening)) return NO_FRONT_MATTER;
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
  const labels: Label[] = [];
  const scalars = new Map<string, string>();
  visit(document, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key)) return;
      const name = String(key.value).toLowerCase();
      const isTopLevel = path.at(-1) === document.contents;
      if (isTopLevel && isScalar(value))
        scalars.set(name.replace(/^meeting[ -]?id$/, 'meeting_id'), String(value.value));
      if (!resemblesAudience(name)) return;
      const line = lineOf(key.range?.[0]);
      if (name !== 'audience' || !isTopLevel) {
        throw new FileProblem('this key looks like "audience", which must be spelled so and not be nested', line);
      }
      const names = Names.safeParse(JSON.parse(JSON.stringify(value)));
      labels.push(...labelsIn(names.data?.join(',') ?? '', line));
    },
  });
  const standing = ['date', 'status']
    .filter((name) => scalars.get(name))
    .map((name) => `(${name}: ${scalars.get(name)})`);
  const title = [scalars.get('title') ?? '', ...standing].join(' ').trim();
  return { labels, title, fields: Object.fromEntries(scalars) };
}
