import type { Evidence } from '../../access/gate.js';
import type { Entry } from '../../persistence/session-records.js';
import { ANSWER } from '../../wording/notices.js';
import type { Reply } from '../channel.js';

/** How many sources are named for a model that named none. */
const CONSULTED_SHOWN = 3;

const SOURCES_HEADING = /(?:^|(?<=[.!?] ))[*_]{0,2}sources?[*_]{0,2}:/gim;
/** What a list of sources may hold besides the names that the model was shown: other file names, and filler. */
const LIST_FILLER = /[^\s,;]{1,200}\.[a-z]{1,8}\b|\b(?:none|and)\b|^\s*\d+[.)]/gim;
const URL = /https?:\/\/[^\s<>"`]+/g;

interface Draft {
  text: string;
  cutShort: boolean;
  gaps: readonly string[];
  /** All that the session has seen, and the part of it that was admitted for this input. */
  evidence: readonly Evidence[];
  admitted: readonly Evidence[];
  entries: readonly Entry[];
}

export interface Answer {
  reply: Reply;
  /** What the session has seen of the sources that the reply names. */
  cited: Evidence[];
}

/** The model's words, with what the application vouches for itself: the gaps, and sources that it really was shown. */
export function answerOf({ text, cutShort, gaps, evidence, admitted, entries }: Draft): Answer {
  const { body, claim } = withoutSourceList(text, namesOf(evidence));
  const named = namesOf(evidence).filter((source) => names(claim ?? text, source));
  const saysNone = gaps.length > 0 || /^\W*none\W*$/i.test(claim ?? '');
  const shown = named.length > 0 || saysNone ? named : namesOf(admitted).slice(0, CONSULTED_SHOWN);
  const sources = shown.map((name) => ({ name, url: evidence.findLast(({ source }) => source === name)?.url }));
  const label = named.length > 0 ? ANSWER.sources(named.length) : ANSWER.consulted;
  const markdown = [body, ...(cutShort ? [ANSWER.cutShort] : []), ...[...new Set(gaps)].map(ANSWER.gap)].join('\n\n');
  return {
    reply: { markdown, footer: shown.length > 0 ? { label, sources } : undefined, knownUrls: urlsShown(entries) },
    cited: evidence.filter(({ source }) => shown.includes(source)),
  };
}

export function prefaced(line: string, answer: Answer, urls: Iterable<string> = []): Answer {
  const { markdown, knownUrls = [] } = answer.reply;
  const reply = { ...answer.reply, markdown: `${line}\n\n${markdown}`, knownUrls: new Set([...knownUrls, ...urls]) };
  return { ...answer, reply };
}

/** Whether the answer ends by asking something. */
export function asksQuestion({ markdown }: Reply): boolean {
  return /[?？][\s*_)"”]*$/.test(markdown);
}

/** Takes a closing list of sources off the text, but only if that is all it is: a sentence there may be a caveat. */
function withoutSourceList(text: string, known: readonly string[]): { body: string; claim?: string } {
  const heading = [...text.matchAll(SOURCES_HEADING)].at(-1);
  if (!heading || heading.index === 0) return { body: text };
  const claim = text.slice(heading.index + heading[0].length);
  const rest = known.reduce((left, source) => left.replaceAll(source, 'source.md'), claim).replace(LIST_FILLER, '');
  return /[\p{L}\p{N}]/u.test(rest) ? { body: text } : { body: text.slice(0, heading.index).trim(), claim };
}

function namesOf(evidence: readonly Evidence[]): string[] {
  return [...new Set(evidence.map((item) => item.source))];
}

/** `docs/a.md` is not named by `old/docs/a.md`. */
function names(text: string, source: string): boolean {
  return text
    .split(source)
    .slice(0, -1)
    .some((before) => !/[\w/-]$/.test(before));
}

export function urlsShown(entries: readonly Entry[]): Set<string> {
  const shown = entries.flatMap((entry) => {
    if (entry.role === 'tool') return entry.results.filter((result) => !result.failed).map((result) => result.text);
    return entry.role === 'user' ? [entry.text] : [];
  });
  // Where an address ends in running text is a guess, so each likely ending counts.
  const urls = shown.flatMap((text) => text.match(URL) ?? []);
  return new Set(
    urls.flatMap((url) => [
      url,
      url.replace(/[).,;:!?*_\]]+$/, ''),
      url.replace(/\)[^)]*$/, ''),
      url.replace(/[)\]].*/, ''),
    ]),
  );
}
