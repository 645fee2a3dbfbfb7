import type { Evidence } from '../access/gate.js';
import type { Entry } from '../persistence/records.js';
import { ANSWER } from '../wording/notices.js';
import type { Reply } from './channel.js';

/** How many sources are named for a model that named none. */
const CONSULTED_SHOWN = 3;

const SOURCES_LINE = /(?:^|\n)[ \t*_]*sources?[*_]*:([^\n]*(?:\n[ \t]*[-*] [^\n]*)*)\s*$/i;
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

/** The model's words, with what the application vouches for itself: the gaps, and sources that it really was shown. */
export function replyOf({ text, cutShort, gaps, evidence, admitted, entries }: Draft): Reply {
  const claim = SOURCES_LINE.exec(text);
  const body = (claim && text.slice(0, claim.index).trim()) || text.trim();
  const cited = namesOf(evidence).filter((source) => names(claim?.[1] ?? text, source));
  const saysNone = gaps.length > 0 || /^\W*none\W*$/i.test(claim?.[1] ?? '');
  const consulted = saysNone ? [] : namesOf(admitted).slice(0, CONSULTED_SHOWN);
  const footer =
    cited.length > 0 ? ANSWER.sources(cited) : consulted.length > 0 ? ANSWER.consulted(consulted) : undefined;
  const markdown = [body, ...(cutShort ? [ANSWER.cutShort] : []), ...gaps.map(ANSWER.gap)].join('\n\n');
  return { markdown, footer, knownUrls: urlsShown(entries) };
}

/** Whether the answer ends by asking something. */
export function asksQuestion({ markdown }: Reply): boolean {
  return /[?？][\s*_)"”]*$/.test(markdown);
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

function urlsShown(entries: readonly Entry[]): Set<string> {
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
