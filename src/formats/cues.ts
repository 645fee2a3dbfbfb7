import { FileProblem, resemblesAudience } from '../sources/file-problem.js';
import { startOf } from '../text.js';
import { unreadable } from '../wording/formats.js';
import { fencesOpened, labelsOnly } from './typed-labels.js';

export interface Cue {
  /** In seconds. */
  start: number;
  end: number;
  lines: string[];
}

export interface Captions {
  /** A string is a label from a note. */
  cues: (Cue | string)[];
  /** The lines of the header, and of the notes before the first cue. */
  header: string[];
}

const TIME = String.raw`((?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,3})?)`;
const TIMING = new RegExp(String.raw`^${TIME}\s*-->\s*${TIME}(?:\s|$)`);
const HEADER_LINE_CHARS = 300;
const ASIDE = /^(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)/;

/** Reads WebVTT or SubRip, which differ in little but their header and their decimal mark. */
export function readCues(text: string, format: 'vtt' | 'srt'): Captions {
  const lines = text.split('\n').map((line) => line.replace(/\s+/g, ' ').trim());
  const kind = format.toUpperCase();
  if (!lines.some((line) => TIMING.test(line))) {
    throw new FileProblem(/^\s*(?:WEBVTT|$)/.test(text) ? unreadable.empty : unreadable.wrongKind(kind));
  }
  const cues: Captions['cues'] = [];
  const header: string[] = [];
  let cue: Cue | undefined;
  let isAside = true;
  for (const [index, line] of lines.entries()) {
    const [, start, end] = TIMING.exec(line) ?? [];
    const startsBlock = !lines[index - 1];
    const isId = TIMING.test(lines[index + 1] ?? '') && (/^\d+$/.test(line) || (startsBlock && format === 'vtt'));
    if (start && end) {
      cues.push((cue = { start: secondsOf(start), end: secondsOf(end), lines: [] }));
      isAside = false;
    } else if (line === '') continue;
    else if (/^[\d:.,]{5,} ?-+>/.test(line)) throw new FileProblem(unreadable.badCue, index + 1);
    else {
      if (startsBlock && ASIDE.test(line) && (format === 'vtt' || line.startsWith('NOTE'))) isAside = true;
      const label = isAside || isId ? labelIn(line.replace(ASIDE, '').trim()) : '';
      if (label) cues.push(label);
      else if (!cue) header.push(startOf(line, HEADER_LINE_CHARS));
      else if (!isAside && !isId) cue.lines.push(line);
    }
  }
  return { cues: withUnclosedFirst(cues), header };
}

function labelIn(note: string): string {
  const [, slash = '', word = '', rest = ''] = /^(\/|end )? ?(\p{L}+)\s*([:=][^<>]*|\s[\w-]+)?$/iu.exec(note) ?? [];
  if (!resemblesAudience(word)) return labelsOnly(note);
  return `<!-- ${slash && '/'}${word}${/^[:=]/.test(rest) ? '' : ' '}${rest.trim()} -->`;
}

/** A note that nothing closes is about the whole transcript, wherever it stands. */
function withUnclosedFirst(cues: Captions['cues']): Captions['cues'] {
  const open: number[] = [];
  for (const [index, cue] of cues.entries()) {
    const opened = fencesOpened(typeof cue === 'string' ? cue : cue.lines.join(' '));
    if (opened > 0) open.push(index);
    if (opened < 0) open.pop();
  }
  const unclosed = new Set(open.filter((index) => typeof cues[index] === 'string'));
  return [...cues.filter((_, index) => unclosed.has(index)), ...cues.filter((_, index) => !unclosed.has(index))];
}

function secondsOf(time: string): number {
  return time.split(':').reduce((seconds, part) => seconds * 60 + Number(part.replace(',', '.')), 0);
}
