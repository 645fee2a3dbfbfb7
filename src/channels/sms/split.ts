import { packed, piecesOf } from '../../text.js';
import { SMS } from '../../wording/sms.js';
import { septets } from './gsm.js';

/**
 * Twilio takes 1,600 characters, but some carriers take only ten segments: 1,530 septets, or 670 units of Unicode.
 * The rest is room for the part's number, a trial account's prefix, and characters that cannot straddle two segments.
 */
const PART_SEPTETS = 1450;
const PART_UNITS = 600;
/** An address is never cut, so one that is too long for a part is sent alone, if Twilio's own limit allows. */
export const LONGEST_URL_CHARS = 1540;

/** Where to cut, best first. Each keeps what it cuts at, for pieces that end up together again. */
const CUTS = [
  /(?<=\n\n)(?!\n)/,
  // Before an item, the outermost first, so that each stays with its own lines.
  /(?<=\n)(?=\S)/,
  /(?<=\n)(?= {2}(?:-|\d+\.) )/,
  /(?<=\n)(?= +(?:-|\d+\.) )/,
  /(?<=\n)/,
  // The dot of "3. Book the hall" ends no sentence.
  /(?<=(?<!^ *\d+)[.!?]["')]? |(?<!:\/\/\S{0,1540})[。！？])/,
  /(?<= )/,
];
/** The last resort, for a run with no space: a few characters at a time, each with its marks. */
const CHARACTERS = /(?:[^]\p{M}{0,8}){1,30}/gu;

/** Parts that each fit one text. They may arrive in any order, so several are numbered. */
export function split(text: string): string[] {
  const parts = packed(piecesOf(text, fits, CUTS, chopped), fits);
  const full = parts.map((part) => part.replace(/^\n+/, '').trimEnd()).filter(Boolean);
  return full.map((part, index) => (full.length > 1 ? `${SMS.part(index + 1, full.length)}\n${part}` : part.trim()));
}

function fits(text: string): boolean {
  const sent = text.trimEnd();
  return sent.length <= PART_UNITS || (septets(sent) ?? Infinity) <= PART_SEPTETS;
}

function chopped(run: string): string[] {
  return /^https?:\/\//i.test(run) ? [run] : (run.match(CHARACTERS) ?? []);
}
