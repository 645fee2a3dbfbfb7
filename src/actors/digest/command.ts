// A request for the digest is not work, so neither a digest nor a handoff tells of it.
import type { ReadTables } from '../../persistence/store.js';
import { phraseIn } from '../../tools/command-words.js';

/** The name of every effect that answers `digest` begins with this. */
export const DIGEST_EFFECT = 'digest';

export function asksForDigest(words: string, assistantName: string): boolean {
  const phrase = phraseIn(words.replaceAll(`@${assistantName}`, '').trim(), assistantName);
  return phrase.says === 'words' && /^(?:(?:my|the) )?digest$/.test(phrase.words);
}

/** Until its turn has ended, only its words can say. */
export function wasTakenForDigest({ effects }: ReadTables, work: string, input: string): boolean {
  return effects.keys([work, input]).some(([, , key]) => String(key).startsWith(`${input}#${DIGEST_EFFECT}`));
}
