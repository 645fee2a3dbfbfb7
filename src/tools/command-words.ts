// How people say the few things that need no model. None of it is about any subject.

const GREETING = /^(?:hi|hello|hey|hiya|good (?:morning|afternoon|evening))(?: there)?$/;
const COURTESY =
  /^(?:(?:ok(?:ay)?|great|cool|perfect|fine|(?:sounds |looks )?good|sure|yes|go(?: ahead)?|no rush|thanks?(?: you| a lot)?|cheers|:[\w+-]+:)[\s,.!]*)+$/;
const THE_JOB = '(?:it|that|this|(?:(?:the|that|this|my) )?(?:background )?job)';
const CANCEL = new RegExp(`^(?:cancel|stop|abort|forget|drop|scrap|never ?mind)(?: ${THE_JOB})?$`);
const STATUS = new RegExp(
  `^(?:(?:what's|what is) the (?:status|progress)|progress|eta|any (?:updates?|news|progress)|how(?:'s| is) ${THE_JOB} (?:going|coming(?: along)?)|(?:are you |is ${THE_JOB} )(?:done|finished|ready)(?: yet)?|(?:done|ready) yet|(?:are you )?still working(?: on it)?)$`,
);
const NAMED_JOB = /^(?:cancel|stop) (?:(all)(?: (?:my )?jobs)?|(job )?`?([\da-f]{4}))$/;

export type Phrase =
  | { says: 'greeting' | 'courtesy' | 'cancel_all' }
  /** In other words than the command's own, which may as well be about a booking. */
  | { says: 'loose_cancel' | 'loose_status' }
  /** Without the word "job", four such characters may be a year. */
  | { says: 'cancel_job'; id: string; isSure: boolean }
  | { says: 'words'; words: string };

/** What a whole message says, whatever its case, emphasis, closing punctuation, "please" and the assistant's name. */
export function phraseIn(message: string, assistantName: string): Phrase {
  if (message.length > 60) return { says: 'words', words: '' };
  const trim = (text: string) => text.replace(/^[\s,*_`]+|^:(?![\w+-]+:)\s*|[\s,.!?*_`]+$/g, '');
  const name = assistantName.toLowerCase();
  let words = trim(message.toLowerCase().replaceAll('’', "'"));
  for (const filler of [name, 'please', name]) {
    if (words.startsWith(`${filler} `) || words.startsWith(`${filler},`)) words = trim(words.slice(filler.length));
    if (words.endsWith(` ${filler}`)) words = trim(words.slice(0, -filler.length));
  }
  if (GREETING.test(words)) return { says: 'greeting' };
  if (COURTESY.test(words)) return { says: 'courtesy' };
  const [, all, job, id] = NAMED_JOB.exec(words) ?? [];
  if (all) return { says: 'cancel_all' };
  if (id) return { says: 'cancel_job', id, isSure: job !== undefined };
  if (CANCEL.test(words) && !['stop', 'cancel', 'never mind'].includes(words)) return { says: 'loose_cancel' };
  return STATUS.test(words) ? { says: 'loose_status' } : { says: 'words', words };
}

/** It waits its turn in the queue, since it moves what is there. */
export function isSeparate(message: string, assistantName: string): boolean {
  const phrase = phraseIn(message, assistantName);
  return phrase.says === 'words' && phrase.words === 'separate';
}
