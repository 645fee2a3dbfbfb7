import { termOf, tokensOf, type Token } from '../../language/terms.js';
import type { Corpus } from './corpus.js';
import { isHyphenated, joined, piecesOf } from './spellings.js';

/** A pasted document is a poor query and a slow one, so only its start counts. */
const QUERY_CHARS = 4000;
const QUERY_WORDS = 200;
const REQUEST_WEIGHT = 0.2;
/** Shorter halves turn up in too many words by chance. */
const HALF_LETTERS = 4;

/** Something that a query asks for. */
export interface Want {
  term: string;
  /** A passage holds it by any of these terms, which include its own. */
  spellings: Set<string>;
  weight: number;
  /** It raises a passage that has it, and is not missed in one that does not. */
  isBonus: boolean;
}

export interface Query {
  tokens: Token[];
  /** In order, each once. None, if every word is a stop word. */
  wants: Want[];
}

export function parseQuery(text: string, corpus: Corpus): Query {
  const tokens = tokensOf(text.slice(0, QUERY_CHARS)).flatMap((token) => halvesOf(token, corpus) ?? token);
  const wants = new Map<string, Want>();
  const want = (term: string, weight: number, isBonus: boolean, others: (string | undefined)[] = []) => {
    const spellings = new Set([term, ...others.filter((other) => other !== undefined)]);
    if (wants.get(term)?.isBonus ?? true) wants.set(term, { term, spellings, weight, isBonus });
  };
  const joins = tokens.map((token, n) => {
    const before = tokens[n - 1];
    const mayJoin = before && (isHyphenated(token) || (token.gap === ' ' && before.role !== 'stop'));
    return mayJoin ? joined(before, token) : undefined;
  });
  for (const [n, token] of tokens.entries()) {
    const weight = token.role === 'request' ? REQUEST_WEIGHT : 1;
    const pieces = token.role === 'stop' ? [] : piecesOf(token);
    for (const piece of pieces) want(piece, weight / Math.sqrt(pieces.length), false, [joins[n], joins[n + 1]]);
    const whole = isHyphenated(token) && joins[n];
    // Both halves of "to-do" are stop words, so the whole is all there is to look for.
    if (whole && !wants.has(whole)) want(whole, 1, token.role !== 'stop' || tokens[n - 1]?.role !== 'stop');
  }
  return { tokens, wants: [...wants.values()].slice(0, QUERY_WORDS) };
}

/** "timesheet" as "time sheet", when the passages only have it that way. */
function halvesOf({ word, term, role }: Token, corpus: Corpus): Token[] | undefined {
  if (role !== 'subject' || corpus.posting(term) || !/^\p{L}{8,30}$/u.test(word)) return undefined;
  for (let cut = HALF_LETTERS; cut <= word.length - HALF_LETTERS; cut += 1) {
    const halves = [word.slice(0, cut), word.slice(cut)];
    if (halves.every((half) => corpus.posting(termOf(half) ?? ''))) return tokensOf(halves.join(' '));
  }
  return undefined;
}
