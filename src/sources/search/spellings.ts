import { fold, termOf, type Token } from '../../language/terms.js';

const HYPHEN = /^[-\u2010\u2011]$/;
const VERB_PARTICLES = new Set(['in', 'on', 'up', 'out', 'off']);
const CJK = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}]/u;

export function isHyphenated({ gap }: Token): boolean {
  return HYPHEN.test(gap);
}

/** Two neighbouring words as one. */
export function joined(first: Token, second: Token): string | undefined {
  return termOf(first.word + second.word);
}

/**
 * The terms that a query's word is looked for as. In Chinese, Japanese and Korean these are its pairs of characters,
 * since where a word ends depends on its sentence, and a compound holds other words.
 */
export function piecesOf({ term }: Token): string[] {
  return CJK.test(term) && Array.from(term).length > 2 ? pairsOf(term) : [term];
}

/** The other terms that a passage's word can be found by. */
export function otherSpellings(token: Token, before: Token | undefined): string[] {
  const { word, gap, role } = token;
  if (CJK.test(word)) {
    const reach = gap === '' && before && CJK.test(before.word) ? Array.from(fold(before.word)).at(-1) : '';
    const characters = Array.from(fold(word)).filter((one) => !/\p{sc=Hiragana}|\p{sc=Katakana}/u.test(one));
    return [...characters, ...pairsOf(`${reach}${fold(word)}`)].filter((term) => term !== token.term);
  }
  // EUR3200 and O'Brien.
  const parts = role !== 'stop' && /[\d'’]/.test(word) ? (word.match(/\p{L}{2,}|\d+(?:[.,]\d+)*/gu) ?? []) : [];
  const terms = parts.map(termOf);
  if (before && isOneWord(before, token)) terms.push(joined(before, token));
  return terms.filter((term) => term !== undefined).filter((term) => term !== token.term);
}

/** "check-in", "check in" and "3 200". */
function isOneWord(first: Token, second: Token): boolean {
  if (second.gap !== ' ') return isHyphenated(second);
  if (/^\d{3}$/.test(second.word)) return /^\d{1,3}$/.test(first.word);
  return first.role !== 'stop' && VERB_PARTICLES.has(second.word.toLowerCase());
}

function pairsOf(text: string): string[] {
  const characters = Array.from(text);
  return characters.slice(1).map((character, n) => `${characters[n]}${character}`);
}
