import type { ModelRequest, ModelStep, Provider } from '../actors/provider.js';
import type { Passage } from '../actors/sources.js';
import { literal } from '../markdown.js';
import { termOf, termsOf, wordsOf } from '../sources/terms.js';
import { noteGap, staySilent } from '../tools/reply-tools.js';
import { OFFLINE } from '../wording/notices.js';

const MAX_QUOTES = 3;
/** A passage that holds less of the question than this, against the best one, is padding. */
const RELATIVE_FLOOR = 0.6;
/** Quotes that hold no more of the question's words than this do not settle it. */
const SETTLED_ABOVE = 0.5;
const GAP_WORDS = 6;

/** Needs no key and no network. It answers by quoting the best permitted passages, and says so. */
export const offlineProvider: Provider = {
  id: 'offline',
  converse: (request) => Promise.resolve(respond(request)),
};

function respond({ brief: { question, passages, mayStaySilent }, entries }: ModelRequest): ModelStep {
  const words = [...new Set(wordsOf(question))].filter((word) => termOf(word) !== undefined);
  const readable = passages.filter(({ unreadable }) => !unreadable);
  const matches = readable.map((passage) => {
    const terms = new Set(termsOf(`${passage.source} ${passage.heading} ${passage.text}`));
    return { passage, held: words.filter((word) => terms.has(termOf(word) ?? '')) };
  });
  const most = Math.max(0, ...matches.map(({ held }) => held.length));
  const quoted = matches.filter(({ held }) => held.length >= most * RELATIVE_FLOOR).slice(0, MAX_QUOTES);
  const missing = words.filter((word) => !quoted.some(({ held }) => held.includes(word)));
  const settled = words.length - missing.length > words.length * SETTLED_ABOVE;

  if (!settled && entries.at(-1)?.role === 'user') {
    if (mayStaySilent && !question.includes('?')) return call(staySilent.spec.name, {});
    const named = missing.slice(0, GAP_WORDS).map((word) => word.slice(0, 30));
    if (named.length > 0) return call(noteGap.spec.name, { gap: OFFLINE.gap(named) });
  }
  if (quoted.length === 0) return say(OFFLINE.nothing);
  const sources = new Set(quoted.map(({ passage }) => passage.source));
  const quotes = quoted.map(({ passage }) => quote(passage));
  return say(
    [settled ? OFFLINE.quoting : OFFLINE.partly, ...quotes, `Sources: ${[...sources].join(', ')}`].join('\n\n'),
  );
}

/** Whole and word for word, since a cut could turn an offer into a booking. */
function quote({ source, heading, text, note }: Passage): string {
  return `**${literal(heading || source)}**${note ? ` (${literal(note)})` : ''}\n${text.replace(/^/gm, '> ')}`;
}

function say(text: string): ModelStep {
  return { type: 'answer', entry: { role: 'assistant', text, calls: [] } };
}

function call(name: string, input: object): ModelStep {
  return { type: 'tool_calls', entry: { role: 'assistant', text: '', calls: [{ id: name, name, input }] } };
}
