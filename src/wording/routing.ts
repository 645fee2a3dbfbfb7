// What people read about where a thread belongs.
import { literal } from '../markdown.js';

const OPENING_CHARS = 80;

const cut = (words: string) => {
  const letters = Array.from(words);
  return letters.length > OPENING_CHARS ? `${letters.slice(0, OPENING_CHARS).join('')}…` : words;
};

export const ROUTING = {
  which: (openings: readonly string[]) =>
    `Which do you mean? Reply with its number, a few words or its link, or say \`new\`.\n\n${openings
      .map((words, index) => `${index + 1}. ${literal(cut(words))}`)
      .join('\n')}`,
  whichUnnamed: 'Which earlier thread do you mean? Reply with a few words or its link, or say `new`.',
  joined: (url?: string) =>
    `_Continuing from ${url ? `[an earlier thread](${url})` : 'an earlier thread'}._ If this is something else, say \`separate\`.`,
  separated: '_Taking this on its own._',
  separatedOnly: 'From here on, this is on its own.',
  notJoined: 'This thread is on its own already, so there is nothing to separate.',
  workId: (id: string) => `To go on with this in another thread, mention \`${id}\` there.`,
};
