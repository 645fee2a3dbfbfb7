import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a about am an and any are as at be been but by can could d did do does for from get had has have he her here hi his
  how i if in into is it its just know ll m many me much my need of on or our please re s she should so t tell than
  thank thanks that the their them then there these they this those to us ve was we were what when where which who
  whom why will with would you your`.split(/\s+/),
);

export function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
}

/** What a word is searched as, whatever its case, accents and ending. Nothing, for a word that says nothing. */
export function termOf(word: string): string | undefined {
  const plain = word
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  return STOP_WORDS.has(plain) ? undefined : stemmer(plain);
}

export function termsOf(text: string): string[] {
  return wordsOf(text)
    .map(termOf)
    .filter((term) => term !== undefined);
}
