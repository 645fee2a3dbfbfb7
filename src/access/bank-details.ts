import { countrySpecs, isValidIBAN } from 'ibantools';

const NAMES_A_NUMBER = [
  String.raw`(?:account|acct|acc|a/c|card|routing|transit|branch|institution)\.? ?(?:numbers?|num|nos?|nr|#)`,
  String.raw`bank(?:ing)? (?:account|details|code|info|information)|(?:credit|debit) card|wire (?:details|instructions)`,
  String.raw`iban|sort[ -]?code|routing|aba|bsb|blz|clabe|ifsc|konto(?:nummer)?|acct|a/c`,
].join('|');

/** Six or more digits, however they are grouped. */
const NUMBER = String.raw`\d(?:[ .-]?\d){5,}`;

/** Domestic numbers have no checksum, and a mistyped IBAN fails its own, so these go by the words or the shape. */
const PATTERNS = [
  new RegExp(String.raw`\b(?:${NAMES_A_NUMBER})(?![a-z]).{0,48}?${NUMBER}`, 'i'),
  /\b(?:account|checking|chequing|savings)(?: is)?[ :#=-]*\d(?:[ -]?\d){6,}/i,
  /\biban\b.{0,12}?\b[a-z]{2}\d\d ?[a-z\d]{4}/i,
  /\b(?:cvv|cvc|cv2|csc)2?\b\D{0,12}\d{3,4}\b/i,
  /\b(?:SWIFT|Swift|swift|BIC|Bic|bic)\b.{0,16}?\b[A-Z]{6}[A-Z\d]{2}(?:[A-Z\d]{3})?\b/,
  /\b\d\d-\d\d-\d\d\W{1,3}\d{8}\b|\b\d{8}\W{1,3}\d\d-\d\d-\d\d\b/,
];

const IBAN_START = /(?<![a-z\d])(?=([a-z]{2})( ?\d\d[a-z\d .-]{11,60}))/gi;
const CARD = /(?<![\w/=.])(?=(\d{13,19}|\d{4}(?:[ .-]\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5})(?!\w))/g;
const CARD_ISSUER = /^(?:[3-6]|2[2-7])/;

/** Whether a text holds bank or card details. It errs towards yes. */
export function holdsBankDetails(text: string): boolean {
  if (!/\p{N}|swift|bic/iu.test(text)) return false;
  const plain = text
    .normalize('NFKC')
    .replace(/[*_`~\\\p{Cf}]/gu, '')
    .replace(/\p{Pd}/gu, '-')
    .replace(/https?:\/\/\S+/g, (url) => url.replace(/\d{6,}/g, ''))
    .replace(/(?<![\d-])(?:19|20)\d\d-[01]\d-[0-3]\d(?![\d-])/g, 'date')
    .replace(/(?:\s|&nbsp;|<\/?[a-z]+ ?\/?>)+/g, ' ')
    .replace(/(?<=\d) - (?=\d)/g, '-');
  return PATTERNS.some((pattern) => pattern.test(plain)) || holdsIban(plain) || holdsCard(plain);
}

function holdsIban(text: string): boolean {
  return [...text.toUpperCase().matchAll(IBAN_START)].some(([, country = '', rest = '']) => {
    const length = countrySpecs[country]?.chars;
    return length !== undefined && isValidIBAN((country + rest.replace(/[ .-]/g, '')).slice(0, length));
  });
}

function holdsCard(text: string): boolean {
  return [...text.matchAll(CARD)].some(([, written = '']) => {
    const digits = written.replace(/\D/g, '');
    return CARD_ISSUER.test(digits) && passesLuhn(digits);
  });
}

function passesLuhn(digits: string): boolean {
  const weighted = Array.from(digits, Number)
    .toReversed()
    .map((digit, place) => (place % 2 === 0 ? digit : digit * 2 - (digit > 4 ? 9 : 0)));
  return weighted.reduce((sum, value) => sum + value) % 10 === 0;
}
