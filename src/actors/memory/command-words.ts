// "Remember" and "forget" begin ordinary sentences too, and those are the model's to answer.
import { phraseIn } from '../../tools/command-words.js';
import { ownWords } from '../../wording/prompts.js';

/** `isPlain`: it can hardly be anything but the command, so it is answered as one even if it cannot be carried out. */
export type MemoryCommand =
  /** With no fact, the author gave none in their own words. */
  | { name: 'remember'; fact: string; isPlain: boolean; leftOutQuote: boolean }
  | { name: 'forget_ids'; ids: string[] }
  | { name: 'forget_words'; words: string; isPlain: boolean }
  | { name: 'list'; about?: string };

const VERB = /^[*_`]*(remember|forget|what (?:do|can) you remember)(?![\p{L}\p{N}'’-])[*_`]*\s*/iu;
const WRAPPED = /^([*_`]{1,2})([^*_`]+)\1$/;
const OPENER = /^(?:(?:this|that|the following)\s*)?(?::(?![\w+-]+:)|[-–—]\s)\s*/i;
const THAT = /^that\s+(?!(?:time|day|night|one)\b)/i;
const NO_FACT = /^(?:(?:this|that|it|these|the above)\b)?[\s.!]*(?:please)?[\s.!]*$/i;
/** A reminiscence, a reminder, or the start of a request. */
const NOT_A_FACT = /^(?:[,;]|(?:when|how|what|who|where|why|which|if|whether|to|not to|me|that)\b)/i;
const ASKS = /[?？](?![\w=&%/#])/;
const TO_THE_ASSISTANT = /\b(?:you|your)\b|\bplease\b./i;
/** What follows may be the real request. */
const GOES_ON = /[.!,;]\s+\S|\b(?:so|when|while|before|then)\b/i;
const ID = /^m[\da-f]{8}$/;

/** The command that a message is, given as plain words without the assistant's mention. */
export function memoryCommandIn(message: string, assistantName: string): MemoryCommand | undefined {
  const whole = message.trim();
  const own = ownWords(whole);
  const words = withoutAddress(own.replace(/\s+/g, ' '), assistantName).replace(WRAPPED, '$2');
  const [opening, verb] = VERB.exec(words) ?? [];
  if (!opening || !verb) return undefined;
  const rest = words.slice(opening.length).replace(/, please[.!]?$/i, '');
  switch (verb.toLowerCase()) {
    case 'remember':
      return remembering(rest, own !== whole);
    case 'forget':
      return phraseIn(own, assistantName).says === 'loose_cancel' ? undefined : forgetting(rest);
    default:
      return listing(rest);
  }
}

function remembering(rest: string, leftOutQuote: boolean): MemoryCommand | undefined {
  const command = (fact: string, isPlain: boolean) => ({ name: 'remember', fact, isPlain, leftOutQuote }) as const;
  if (NO_FACT.test(rest)) return command('', true);
  if (OPENER.test(rest)) return command(rest.replace(OPENER, ''), true);
  if (ASKS.test(rest)) return undefined;
  if (THAT.test(rest)) return command(rest.replace(THAT, ''), !GOES_ON.test(rest));
  if (NOT_A_FACT.test(rest) || TO_THE_ASSISTANT.test(rest)) return undefined;
  return command(rest, !GOES_ON.test(rest));
}

function forgetting(rest: string): MemoryCommand | undefined {
  const named = rest.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const ids = named.filter((word) => !['', 'and', 'memory', 'memories', 'please'].includes(word));
  if (ids.length > 0 && ids.every((id) => ID.test(id))) return { name: 'forget_ids', ids: [...new Set(ids)] };
  if (OPENER.test(rest)) return { name: 'forget_words', words: rest.replace(OPENER, ''), isPlain: true };
  if (ASKS.test(rest)) return undefined;
  const words = rest.replace(THAT, '').replace(/^about\s+/i, '');
  return { name: 'forget_words', words, isPlain: THAT.test(rest) && !GOES_ON.test(rest) };
}

function listing(rest: string): MemoryCommand | undefined {
  if (/^(?:here|so far|please)?[\s?.!*_`]*$/i.test(rest)) return { name: 'list' };
  const about = /^(?:about|of) ([^?]+)\?*$/i.exec(rest)?.[1];
  return about ? { name: 'list', about } : undefined;
}

function withoutAddress(words: string, assistantName: string): string {
  let rest = words.replace(/^[\s,:]+/, '');
  for (const filler of ['hey', 'hi', 'also', assistantName.toLowerCase(), 'please']) {
    const isFirst = rest.toLowerCase().startsWith(filler) && /^[\s,:]/.test(rest.slice(filler.length));
    if (isFirst) rest = rest.slice(filler.length).replace(/^[\s,:]+/, '');
  }
  return rest;
}
