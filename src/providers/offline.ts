import type { ModelRequest, ModelStep, Provider } from '../actors/provider.js';
import type { Passage } from '../actors/sources.js';
import { literal } from '../markdown.js';
import { termOf, termsOf, wordsOf } from '../language/terms.js';
import { defer } from '../tools/goal-tools.js';
import { noteGap, staySilent } from '../tools/reply-tools.js';
import { OFFLINE } from '../wording/notices.js';

const MAX_QUOTES = 3;
/** A passage that holds less of the question than this, against the best one, is padding. */
const RELATIVE_FLOOR = 0.6;
/** Quotes that hold no more of the question's words than this do not settle it. */
const SETTLED_ABOVE = 0.5;
const GAP_WORDS = 6;
const IN_THE_BACKGROUND = /\bin the background\b/i;
/** They say which Work a question belongs to, or when it is to be answered, and are not what it is about. */
const DIRECTIONS = /\bin the background\b|\b[wp][\da-f]{8,20}\b|https:\/\/\S+/gi;

/** Needs no key and no network. It answers by quoting the best permitted passages, and says so. */
export const offlineProvider: Provider = {
  id: 'offline',
  hasNoModel: true,
  converse: (request) => Promise.resolve(respond(request)),
};

function respond({ brief, entries, tools }: ModelRequest): ModelStep {
  const { question, questions = [question], passages, mayStaySilent } = brief;
  const mayDefer = entries.at(-1)?.role === 'user' && tools.some(({ name }) => name === defer.spec.name);
  if (mayDefer && IN_THE_BACKGROUND.test(question)) return call(defer.spec.name, {});

  const words = subjectsOf(question);
  const best = questions.flatMap((one) => bestFor(subjectsOf(one), passages));
  const quoted = [...new Set(best)].map((passage) => ({ passage, held: heldBy(passage, words) }));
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

function subjectsOf(question: string): string[] {
  return [...new Set(wordsOf(question.replace(DIRECTIONS, ' ')))].filter((word) => termOf(word) !== undefined);
}

function heldBy({ source, heading, text }: Passage, words: readonly string[]): string[] {
  const terms = new Set(termsOf(`${source} ${heading} ${text}`));
  return words.filter((word) => terms.has(termOf(word) ?? ''));
}

function bestFor(words: readonly string[], passages: readonly Passage[]): Passage[] {
  const readable = passages.filter(({ unreadable }) => !unreadable);
  const most = Math.max(0, ...readable.map((passage) => heldBy(passage, words).length));
  return readable.filter((passage) => heldBy(passage, words).length >= most * RELATIVE_FLOOR).slice(0, MAX_QUOTES);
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
