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
/** Words that open a line as a name would. */
const NOT_A_NAME =
  /^(?:music|applause|laugh(?:s|ter|ing)|inaudible|silence|noise|pause|note|action(?: item)?|agenda|question|answer|update|reminder|decision|summary|total|budget|first|second|next|ok(?:ay)?|so|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:step|item|option) \w+)$/i;

/** Takes `Name:` or `[Name]` from the start of a line. `isPrefixed` marks a line that may have a name that is not recognised. */
export function splitSpeaker(line: string): { speaker?: string; words: string; isPrefixed?: boolean } {
  const [prefix = '', written = ''] = BRACKETED.exec(line) ?? PREFIXED.exec(line) ?? [];
  const speaker = written.trim();
  const words = line.slice(prefix.length);
  const isName =
    NAME.test(speaker) ||
    (speaker !== '' && !speaker.includes(' ') && /^\p{L}/u.test(speaker)) ||
    (/^\S+ ?\S*$/.test(speaker) && GENERIC.test(speaker));
  // "Audience: finance" and "Routing: 021000021" are recognised later only if they stay whole.
  const isCaption = speaker.split(' ').some(resemblesAudience) || (holdsBankDetails(line) && !holdsBankDetails(words));
  return isName && !isCaption && !NOT_A_NAME.test(speaker)
    ? { speaker, words }
    : { words: line, isPrefixed: prefix !== '' && speaker.split(' ').length <= 3 };
}

/** Says that a paragraph is speech, and how far its speaker's label can be trusted. */
export function attribution(seconds: number, speaker: string | undefined): string {
  const time = [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, '0'))
    .join(':');
  if (!speaker) return spoken.unlabelled(time);
  const label = speaker.replaceAll('"', "'").slice(0, 80);
  if (GENERIC.test(label)) return spoken.generic(time, label);
  return DOUBTFUL.test(label) ? spoken.doubtful(time, label) : spoken.named(time, label);
}
