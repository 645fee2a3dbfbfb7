import { countrySpecs, isValidIBAN } from 'ibantools';

/** Words that leave no doubt what a long number near them is. */
const SURE = [
  String.raw`(?:account|acct|acc|a/c|card|routing|transit|branch|institution)\.? ?(?:numbers?|num|nos?|nr|#)`,
  String.raw`bank(?:ing)? (?:account|details|code|info|information)|wire (?:details|instructions)|(?:bank|sort):`,
  String.raw`iban|sort[ -]?code|bsb|blz|clabe|ifsc|konto(?:nummer)?`,
].join('|');
/** Words with other meanings too, which count only with the number right after them. */
const UNSURE = String.raw`account|acct|a/c|routing|aba|checking|chequing|savings|(?:credit|debit) card`;

const SURE_WORDS = new RegExp(String.raw`\b(?:${SURE})(?![a-z])`, 'i');
const LONG_NUMBER = /\d(?:[ -]?\d){5,}/;
const DATE = /(?<![\d-])(?:(?:19|20)\d\d-[01]\d-[0-3]\d|[0-3]?\d[./][0-3]?\d[./](?:19|20)\d\d|20\d\d-20\d\d)(?![\d-])/g;
const PHONE =
  /(?:\+|\b(?:call|phone|tel|mobile|fax)\W{1,3})\d[\d ()-]{5,20}|(?:\(\d{3}\) ?|\b(?:1-)?\d{3}-)\d{3}-\d{4}\b/gi;

/** Domestic numbers have no checksum, and a mistyped IBAN fails its own, so these go by the words or the shape. */
const PATTERNS = [
  new RegExp(String.raw`\b(?:${SURE}|${UNSURE})(?: is)?[ .:#=-]{0,8}\d(?:[ .-]?\d){5,}`, 'i'),
  /\biban\b.{0,12}?\b[a-z]{2}\d\d ?[a-z\d]{4}/i,
  /\b(?:cvv|cvc|cv2|csc)2?\b\D{0,12}\d{3,4}\b/i,
  /\b\d\d-\d\d-\d\d\b.{1,60}?\b\d{8}\b|\b\d{8}\W{1,3}\d\d-\d\d-\d\d\b/,
];

const BIC =
  /\b(?:SWIFT|Swift|swift|BIC|Bic|bic)(?: [Cc]ode)?(?: is)?\W{1,4}[A-Z]{4}([A-Z]{2})[A-Z\d]{2}(?:[A-Z\d]{3})?\b/g;
const CARD_EXTRAS = /\b(?:exp(?:iry|ires|iration)?(?: date)?\W{1,4}\d\d ?\/ ?\d\d|security code\W{1,4}\d{3,4}\b)/i;
const IBAN_START = /(?<![a-z\d])(?=([a-z]{2})( ?\d\d[a-z\d .-]{11,60}))/gi;
const CARD = /(?<!\w|\d\.)(?=(\d{13,19}|\d{4}(?:[ .-]\d{4}){3}|\d{4}[ .-]\d{6}[ .-]\d{4,5})(?!\w))/g;
const CARD_ISSUER = /^(?:[3-6]|2[2-7])/;

/**
 * Whether a text holds bank or card details. It errs towards yes.
 * `captions` stand over or before it, such as a heading or a column's header, and may say what a bare number is.
 */
export function holdsBankDetails(text: string, captions: readonly string[] = []): boolean {
  if (!/\p{N}.?\p{N}|[A-Z]{6}/su.test(text)) return false;
  const own = plain(text);
  if (isNamed(own) || holdsIban(own) || holdsCard(own)) return true;
  const around = captions.map(plain);
  const context = [...around, own].join(' ');
  if (SURE_WORDS.test(context) && LONG_NUMBER.test(own.replace(PHONE, ''))) return true;
  if (/\bcard\b/i.test(context) && CARD_EXTRAS.test(own)) return true;
  return around.some((caption) => !isNamed(caption) && isNamed(`${caption} ${own.slice(0, 40)}`));
}

/** Whether a caption, such as a column's header, says that a long number under it is bank details. */
export function namesBankDetails(caption: string): boolean {
  return !/\d/.test(caption) && holdsBankDetails('12345678', [caption]);
}

/** Without markup, and with `bank_account` and `bankAccount` as two words. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/(?<=\p{L})\\?_(?=\p{L})|(?<=\p{Ll}{2})(?=\p{Lu}\p{Ll})/gu, ' ')
    .replace(/[*_`~\\\p{Cf}]/gu, '')
    .replace(/\p{Pd}/gu, '-')
    .replace(/https?:\/\/\S+/g, (url) => url.replace(/\d{4,}/g, ''))
    .replace(DATE, 'date')
    .replace(/(?:\s|&nbsp;|<\/?[a-z]+ ?\/?>)+/g, ' ')
    .replace(/(?<=\d) - (?=\d)/g, '-');
}

function isNamed(text: string): boolean {
  return (
    PATTERNS.some((pattern) => pattern.test(text)) ||
    [...text.matchAll(BIC)].some(([, country = '']) => country in countrySpecs)
  );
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
