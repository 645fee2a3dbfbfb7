import { holdsBankDetails } from '../access/bank-details.js';
import { resemblesAudience } from '../sources/file-problem.js';
import { spoken } from '../wording/formats.js';

const BRACKETED = /^\[([^[\]<>]{1,60})\]:? ?(?=\S)/;
const PREFIXED = /^([^:：<>[\]]{1,60})(?:: |：|:$)/;
/** Up to five words, each a capitalised name, a number, a particle such as "van", or an aside in brackets. */
const NAME =
  /^(?:(?:[\p{Lu}\p{Lo}][\p{L}\p{M}\p{N}'’._-]*,?\??|#?\d{1,3}|\?+|or|van|von|de[nrl]?|d[aiu]|l[ae]|bin|al|\([^()]*\))(?: |$)){1,5}$/u;
const GENERIC =
  /\b(?:unknown|unidentified|unnamed|anonymous|someone|everyone|multiple|crosstalk|room|iphone|ipad)\b|^(?:speaker|spk|s|participant|guest|caller|user|person|voice|attendee|audience(?: member)?|man|woman|male|female|all|host|me|you|them)(?:[ _#-]*\d+|[ _-][a-z])?$|^\P{L}*$/iu;
const DOUBTFUL = /[?/]|\b(?:or|maybe|possibly|probably|likely|unsure|uncertain|unconfirmed|unverified|guess)\b/i;
const PRONOUNS = /\b(?:she|he|they|ze|xe)(?: ?\/ ?(?:she|hers?|he|him|his|they|them|theirs|zir|hir|xem|any))+\b/gi;
/** Words that open a line as a name would. */
const NOT_A_NAME =
  /^(?:music|applause|laugh(?:s|ter|ing)|inaudible|silence|noise|pause|note|action(?: item)?|agenda|question|answer|update|reminder|decision|summary|total|budget|first|second|next|ok(?:ay)?|so|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:step|item|option) \w+)$/i;

/** How a transcript marks its speakers. */
export interface Habits {
  /** Whether half or more of the cues open with a prefix, as in Zoom's, where a name is whatever its owner typed. */
  isMostlyPrefixed: boolean;
  /** How many lines open with each prefix. */
  counts: Map<string, number>;
}

export function habitsOf(cues: readonly string[][]): Habits {
  const prefixes = cues.map((lines) => lines.map((line) => prefixOf(line).speaker));
  const counts = new Map<string, number>();
  for (const prefix of prefixes.flat()) counts.set(prefix, (counts.get(prefix) ?? 0) + 1);
  return { isMostlyPrefixed: prefixes.filter(([first]) => first).length * 2 >= cues.length, counts };
}

function prefixOf(line: string): { speaker: string; words: string } {
  const [prefix = '', written = ''] = BRACKETED.exec(line) ?? PREFIXED.exec(line) ?? [];
  return { speaker: written.trim(), words: line.slice(prefix.length) };
}

/** Takes `Name:` or `[Name]` from the start of a line. `isPrefixed` marks a line that may have a name that is not recognised. */
export function splitSpeaker(
  line: string,
  opensCue: boolean,
  { isMostlyPrefixed, counts }: Habits,
): { speaker?: string; words: string; isPrefixed?: boolean } {
  const { speaker, words } = prefixOf(line);
  if (speaker === '') return { words: line };
  const isBracketed = line.startsWith('[');
  const isWord = /^\p{L}\S*$/u.test(speaker);
  // "Venue: it is booked" is a sentence, even among names.
  const opensSentence = /^\p{Lu}/u.test(speaker) && /^\p{Ll}/u.test(words);
  const isTopic = isWord && !isBracketed && counts.get(speaker) === 1 && (!isMostlyPrefixed || opensSentence);
  const isName =
    (/^\S+ ?\S*$/.test(speaker) && GENERIC.test(speaker)) ||
    (!isTopic && (isWord || NAME.test(speaker) || (isMostlyPrefixed && opensCue && !isBracketed)));
  // "Audience: finance" and "Routing: 021000021" are recognised later only if they stay whole.
  const isCaption = speaker.split(' ').some(resemblesAudience) || (holdsBankDetails(line) && !holdsBankDetails(words));
  return isName && !isCaption && !NOT_A_NAME.test(speaker)
    ? { speaker, words }
    : { words: line, isPrefixed: opensCue || speaker.split(' ').length <= 3 };
}

/** Says that a paragraph is speech, and how far its speaker's label can be trusted. */
export function attribution(seconds: number, speaker: string | undefined): string {
  const time = [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, '0'))
    .join(':');
  if (!speaker) return spoken.unlabelled(time);
  const label = speaker.replaceAll('"', "'").slice(0, 80);
  if (GENERIC.test(label)) return spoken.generic(time, label);
  return DOUBTFUL.test(label.replace(PRONOUNS, '')) ? spoken.doubtful(time, label) : spoken.named(time, label);
}
