// "Remember" and "forget" begin ordinary sentences too, and those are the model's to answer.
import { phraseIn } from '../../tools/command-words.js';
import { ownWords } from '../../wording/prompts.js';

/** `isPlain`: it shows no sign of asking for anything else. */
export type MemoryCommand =
  /** With no fact, the author gave none in their own words. `isExplicit`: `remember:`, which nobody writes by chance. */
  | { name: 'remember'; fact: string; isPlain: boolean; isExplicit: boolean; leftOutQuote: boolean }
  | { name: 'forget_ids'; ids: string[] }
  | { name: 'forget_words'; words: string; isPlain: boolean }
  | { name: 'list'; about?: string };

const VERB = /^[*_`]*(remember|forget|what (?:do|can) you remember)(?![\p{L}\p{N}'’-])[*_`]*\s*/iu;
const POLITE = /^(?:can|could|would|will) you (?:please )?(?=remember\b)/i;
const FILLERS = ['thanks', 'thank you', 'ok', 'okay', 'great', 'oh', 'hey', 'hi', 'and', 'also'];
const SIGN_OFF = /(?:, (?:please|ok(?:ay)?|all ?right|will you)[.!?]?|[,.!] (?:thanks|thank you)[.!]?)$/i;
const WRAPPED = /^([*_`]{1,2})([^*_`]+)\1$/;
const OPENER = /^(?:(?:this|that|the following)\s*)?(?::(?![\w+-]+:)|[-–—]\s)\s*/i;
const THAT = /^that\s+/i;
/** "That day" may begin a reminiscence, or "that day passes cost 5". */
const THAT_TIME = /^that (?:time|day|night|one)(?![\w-])/i;
const RECALLS = /^\S+ \S+ (?:\p{Lu}|(?:we|you|s?he|they|it|the|an?|my|our|when|where|who|that|in|at|on|with|time)\b)/u;
const STATES = /\b(?:is|are|has|have|costs?|needs?|must|will|opens?|closes?|starts?|ends?|keeps?|prefers?|uses?)\b/i;
/** "Can you remember that place that has a dock?" asks. After "that the" comes a statement. */
const THAT_CLAUSE = /^that (?:@|(?:the|an?|my|our|we|I|there)\b|\p{L}+ (?:is|are|has|have)\b)/iu;
const NO_FACT = /^(?:(?:this|that|it|these|the above)\b)?[\s.!]*(?:please)?[\s.!]*$/i;
/** A reminiscence, a reminder, or the start of a request. */
const NOT_A_FACT = /^(?:[,;]|(?:when|how|what|who|where|why|which|if|whether|to|not to|me|that)\b)/i;
const ASKS = /[?？](?![\w=&%/#])/;
const TO_THE_ASSISTANT = /\b(?:you|your)\b|\bplease\b./i;
// What follows any of these may be the real request.
const NEXT_SENTENCE = /(?<!\b(?:Dr|Mrs?|Ms|St))[.!?]\s+\S|\?$/;
const NEXT_CLAUSE = /[,;:]\s+\D|\s[-–]\s+\D|—|\b(?:so|then|but)\b|\b(?:when|while|before|after) \w+ing\b/i;
/** Unless a name, a number or a noun's article shows that it joins no verb. */
const AND_DO = /\s(?:and|&|plus) (?!(?!I\b)\p{Lu}|[\d@#]|(?:the|an?|my|our|his|her|their)\b)/u;
const ID = /^m[\da-f]{8}$/;

/** The command that a message is, given as plain words without the assistant's mention. */
export function memoryCommandIn(message: string, assistantName: string): MemoryCommand | undefined {
  const whole = message.trim();
  const own = ownWords(whole);
  const addressed = withoutAddress(own.replace(/\s+/g, ' '), assistantName).replace(WRAPPED, '$2');
  const words = addressed.replace(POLITE, '');
  const [opening, verb] = VERB.exec(words) ?? [];
  if (!opening || !verb) return undefined;
  const rest = words.slice(opening.length).replace(SIGN_OFF, '');
  switch (verb.toLowerCase()) {
    case 'remember': {
      const said = words === addressed ? remembering(rest) : askedToRemember(rest);
      if (!said) return undefined;
      const isExplicit = said.isPlain && rest.startsWith(':') && OPENER.test(rest);
      // A line of its own is a sentence of its own.
      const lastLine = own
        .slice(own.lastIndexOf('\n') + 1)
        .replace(/\s+/g, ' ')
        .trim();
      const isOneLine = !own.includes('\n') || lastLine.includes(said.fact);
      const isPlain = isExplicit || (said.isPlain && isOneLine);
      return { name: 'remember', fact: said.fact, isPlain, isExplicit, leftOutQuote: own !== whole };
    }
    case 'forget':
      return phraseIn(own, assistantName).says === 'loose_cancel' ? undefined : forgetting(rest);
    default:
      return listing(rest);
  }
}

interface Stated {
  fact: string;
  isPlain: boolean;
}

function remembering(rest: string): Stated | undefined {
  if (NO_FACT.test(rest)) return { fact: '', isPlain: true };
  const [opener] = OPENER.exec(rest) ?? [];
  if (opener) {
    const fact = rest.slice(opener.length);
    if (opener.startsWith(':')) return { fact, isPlain: true };
    return { fact, isPlain: opener.includes(':') ? !NEXT_SENTENCE.test(fact) : !goesOn(fact) };
  }
  if (ASKS.test(rest)) return undefined;
  if (THAT_TIME.test(rest) && (RECALLS.test(rest) || !STATES.test(rest))) return undefined;
  if (!THAT.test(rest) && (NOT_A_FACT.test(rest) || TO_THE_ASSISTANT.test(rest))) return undefined;
  const fact = rest.replace(THAT, '');
  return { fact, isPlain: !goesOn(fact) };
}

/** After "can you", which more often asks what is remembered. */
function askedToRemember(rest: string): Stated | undefined {
  const statement = rest.replace(/\?$/, '');
  return THAT_CLAUSE.test(statement) && STATES.test(statement) ? remembering(statement) : undefined;
}

function goesOn(words: string): boolean {
  return [NEXT_SENTENCE, NEXT_CLAUSE, AND_DO, TO_THE_ASSISTANT].some((sign) => sign.test(words));
}

function forgetting(rest: string): MemoryCommand | undefined {
  const named = rest.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const ids = named.filter((word) => !['', 'and', 'memory', 'memories', 'please'].includes(word));
  if (ids.length > 0 && ids.every((id) => ID.test(id))) return { name: 'forget_ids', ids: [...new Set(ids)] };
  if (OPENER.test(rest))
    return { name: 'forget_words', words: rest.replace(OPENER, ''), isPlain: rest.startsWith(':') };
  if (ASKS.test(rest)) return undefined;
  const words = rest.replace(THAT, '').replace(/^about\s+/i, '');
  return { name: 'forget_words', words, isPlain: THAT.test(rest) && !goesOn(rest) };
}

function listing(rest: string): MemoryCommand | undefined {
  if (/^(?:here|so far|please)?[\s?.!*_`]*$/i.test(rest)) return { name: 'list' };
  const about = /^(?:about|of) ([^?]+)\?*$/i.exec(rest)?.[1];
  return about ? { name: 'list', about } : undefined;
}

function withoutAddress(words: string, assistantName: string): string {
  let rest = words.replace(/^[\s,:]+/, '');
  for (const filler of [...FILLERS, assistantName.toLowerCase(), 'please']) {
    const isFirst = rest.toLowerCase().startsWith(filler) && /^[\s,:.!]/.test(rest.slice(filler.length));
    if (isFirst) rest = rest.slice(filler.length).replace(/^[\s,:.!]+/, '');
  }
  return rest;
}
