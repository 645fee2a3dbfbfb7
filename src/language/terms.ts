import { stemmer } from 'stemmer';
import { REQUEST_WORDS, STOP_WORDS } from './stop-words.js';

/** A word as written, and as searched. */
export interface Token {
  word: string;
  term: string;
  role: 'subject' | 'request' | 'stop';
  /** What stands between it and the word before. */
  gap: string;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`(?:(?![${UNSPACED}\p{sc=Hangul}])[\p{L}\p{N}]\p{M}*)`;
/** Bounded, because the segmenter is quadratic in a run's length and the stemmer in a word's. */
const WORD = new RegExp(
  String.raw`((?:(?=[\p{L}\p{M}\p{N}])[${UNSPACED}]){1,200})|\p{sc=Hangul}{1,100}|` +
    String.raw`${LETTER}(?:${LETTER}|['’](?=${LETTER})|(?<=\d)(?:[.\u2009\u202f](?=\d)|,(?=\d{3}(?!\d)|\d\d(?![\d,])))){0,100}`,
  'gu',
);
const SEGMENTER = new Intl.Segmenter('en', { granularity: 'word' });

/** Letters that Unicode does not take apart into a base and an accent. */
const PLAIN: Record<string, string> = {
  ß: 'ss',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  þ: 'th',
  æ: 'ae',
  œ: 'oe',
  ı: 'i',
  ς: 'σ',
  '’': "'",
};
const KOREAN_PARTICLE =
  /(?<=\p{sc=Hangul}{2})(?:(?:에서|에게|으로|부터|까지|에|로)[는도의]?|입니다|입니까|인가요|이에요|예요|[이가의와과도만])$|(?<=\p{sc=Hangul})[은는을를]$/u;
const JAPANESE_PARTICLE = /^\p{sc=Hiragana}{1,2}$/u;
const REQUEST_TERMS = new Set(REQUEST_WORDS.map((word) => stemmer(word)));

/** Stemming is most of the cost of indexing, and most words recur. */
const readings = new Map<string, Pick<Token, 'term' | 'role'>>();
const READINGS_KEPT = 50_000;

/** Text without its case, accents and compatibility forms. */
export function fold(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, '')
    .replace(/[ßøłđðþæœıς’]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize('NFC');
}

export function tokensOf(written: string): Token[] {
  const text = written
    .replace(/[\uff01-\uffef]+/g, (wide) => wide.normalize('NFKC'))
    .replace(/[\u00ad\u2060]/g, '')
    .normalize('NFC');
  const tokens: Token[] = [];
  let end = 0;
  for (const { 0: run, 1: unspaced, index } of text.matchAll(WORD)) {
    let gap = text.slice(end, index);
    for (const word of unspaced ? Array.from(SEGMENTER.segment(run), ({ segment }) => segment) : [run]) {
      const { term, role } = readingOf(word);
      tokens.push({ word, term, role, gap });
      gap = '';
    }
    end = index + run.length;
  }
  return tokens;
}

export function wordsOf(text: string): string[] {
  return tokensOf(text).map(({ word }) => word);
}

/** What a word is searched as, whatever its case, accents and ending. Nothing, for a word that says nothing. */
export function termOf(word: string): string | undefined {
  const { term, role } = readingOf(word);
  return role === 'stop' ? undefined : term;
}

export function termsOf(text: string): string[] {
  return tokensOf(text).flatMap(({ term, role }) => (role === 'stop' ? [] : term));
}

function readingOf(word: string): Pick<Token, 'term' | 'role'> {
  let reading = readings.get(word);
  if (!reading) {
    if (readings.size >= READINGS_KEPT) readings.clear();
    readings.set(word, (reading = read(word)));
  }
  return reading;
}

function read(word: string): Pick<Token, 'term' | 'role'> {
  const plain = fold(word)
    .replace(/^(?:l|d|qu)'(?=..)|'(?:s|re|ll|ve|d|m)$/g, '')
    .replace(KOREAN_PARTICLE, '');
  // The mark keeps "us" apart from "using", which is stemmed to it.
  if (STOP_WORDS.has(plain) || plain.endsWith("n't") || JAPANESE_PARTICLE.test(plain))
    return { term: `_${plain}`, role: 'stop' };
  const term = /^\d/.test(plain) ? plainNumber(plain) : stemmer(plain.replaceAll("'", ''));
  return { term, role: REQUEST_TERMS.has(term) ? 'request' : 'subject' };
}

/** 3,200.00, 3.200,00 and 3'200 are all 3200, and 03 and 3rd are 3. */
function plainNumber(number: string): string {
  return number
    .replace(/^[1-9]\d{0,2}([,.' ])(?:\d{3}\1)*\d{3}(?!\d|\1)/, (grouped) => grouped.replace(/\D/g, ''))
    .replace(/[.,]00?$|(?<=\d)(?:st|nd|rd|th)$|^0(?=\d$)/g, '')
    .replace(',', '.');
}
