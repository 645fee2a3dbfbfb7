// How people mark a fact as not for everyone, read alike in a line, a heading and a cell.
import { PUBLIC, TEAM, union, type Label } from '../access/labels.js';

export const TAG = /^[*_`]*\[([^\]]{1,80})\](?!\()[*_`]*:?\s*/;
/** Where else people write a label: in brackets, after a hash, before a colon, or beside "only". */
const MENTIONS = [
  /[[(](?:for )?([^[\]()]{1,80})[\])]/gi,
  /(?<!\S)#([\p{L}\p{N}_-]+)/gu,
  /^[*_]*([^:*]{1,40}?)[*_]*(?::|$)/g,
  /(?<![\p{L}\p{N}])([\p{L}\p{N}][\p{L}\p{N}_-]{0,40})[ -]only(?![\p{L}\p{N}])/giu,
  /\bonly (?:for |to )?(?:the )?([\p{L}\p{N}_-]{1,40})/giu,
];
/** "Board only", in brackets or all alone, means to restrict even if there is no such label. */
const ONLY = /(?:^[*_]*|[[(])(\p{L}{1,40})[ -]only(?:[*_:.]*$|[\])])/giu;
const SEPARATOR = / [-–] |[—|;]/;
const SECRECY =
  /(?<![a-z])(?:restricted|private(?:ly)?|confidential(?:ly|ity)?|secrets?|sensitive|embargo(?:ed)?|nda|in confidence|off the record|between us|eyes only|not team.safe|(?:do not|don['’]?t|never|not to be|not for) (?:shar(?:e|ed|ing)|tell|forward(?:ed)?|disclosed?|distribut(?:e|ed|ion)))(?![a-z])/g;
const SYNONYMS = new Map([['team-safe', TEAM]]);
/** No line that only names an audience is longer. */
const MAX_MARK_CHARS = 60;

export function isWide(label: Label): boolean {
  return label === TEAM || label === PUBLIC;
}

/** A label as people write it. */
export function labelIn(written: string): Label {
  const name = written
    .trim()
    .toLowerCase()
    .replace(/[ -]only$/, '');
  return SYNONYMS.get(name.replace(/[ _]/, '-')) ?? name;
}

/** They stand in for a label that the configuration lacks, so that what is under them is in doubt too. */
export function secrecyIn(text: string): string[] {
  return (
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(SECRECY) ?? []
  );
}

/** Whether it restricts and says nothing else, like "Finance only", and so speaks for what follows. */
export function isOnlyAMark(text: string, defined: readonly Label[]): boolean {
  if (text.length > MAX_MARK_CHARS) return false;
  const name = labelIn(bare(text).replace(/^for /i, ''));
  return (
    (defined.includes(name) && !isWide(name)) ||
    secrecyIn(name).includes(name) ||
    (!isWide(name) && /^\p{L}+[ -]only$/iu.test(bare(text)))
  );
}

/** A tag in front is a label whatever it says. Elsewhere a word counts if it is a real label, or speaks of secrecy. */
export function labelled(written: string, defined: readonly Label[], isHeading = false) {
  const namesIn = (list: string) => list.split(/[,;+]/).map(labelIn);
  const tags: Label[] = [];
  let text = written.replace(/\s+/g, ' ');
  for (let tag = TAG.exec(text); tag; tag = TAG.exec(text)) {
    tags.push(...namesIn(tag[1] ?? ''));
    text = text.slice(tag[0].length);
  }
  const mentioned = MENTIONS.flatMap((form) => [...text.matchAll(form)]).flatMap(([, list = '']) => namesIn(list));
  const apart = text.split(SEPARATOR).flatMap((part) => (part.length > MAX_MARK_CHARS ? [] : labelIn(bare(part))));
  const inHeading = isHeading ? text.toLowerCase().split(/[^\p{L}\p{N}_-]+/u) : [];
  // "The rate is 90 (team)" may be about anything, so only a tag or a heading opens an item.
  const real = [
    ...mentioned.filter((name) => isHeading || !isWide(name)),
    ...[...apart, ...inHeading].filter((name) => !isWide(name)),
  ].filter((name) => defined.includes(name));
  const only = [...text.matchAll(ONLY)].map(([, name = '']) => labelIn(name)).filter((name) => !isWide(name));
  return { text, labels: union(tags, real, only, secrecyIn(text)) };
}

function bare(text: string): string {
  return text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, '');
}
