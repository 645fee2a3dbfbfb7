import type { SpokenInput } from '../persistence/records.js';
import { COMMANDS as SAY } from '../wording/notices.js';
import { WHY } from '../wording/why.js';

/** What a command can know. It is run on arrival, with no model and no place in the queue. */
export interface CommandContext {
  author: string;
  isOwner: boolean;
  direct: boolean;
  /** The unanswered messages of the thread that were sent before the command. */
  pending: readonly SpokenInput[];
  /** The Work is waiting on a service. */
  delayed: boolean;
}

export interface CommandResult {
  /** Fixed wording: it is posted with no audience check. */
  reply: string;
  withdraw?: readonly SpokenInput[];
  muted?: boolean;
  /** The real answer is for the asker alone, and `reply` is posted only if that fails. */
  explains?: boolean;
}

interface Command {
  /** The first is its name. */
  words: readonly [keyof typeof SAY.about, ...string[]];
  /** Why this person may not, if they may not. */
  who: (context: CommandContext) => string | undefined;
  run: (context: CommandContext) => CommandResult;
}

const anyone = () => undefined;
const inChannels = ({ direct }: CommandContext) => (direct ? SAY.notInDirect : undefined);
const stoppable = ({ pending, author, isOwner }: CommandContext) =>
  pending.filter((input) => isOwner || input.author === author);

const COMMANDS: readonly Command[] = [
  {
    words: ['stop', 'cancel', 'never mind'],
    who: (context) => (context.pending.length > 0 && stoppable(context).length === 0 ? SAY.notYours : undefined),
    run: (context) => ({ reply: SAY.stopped(stoppable(context).length), withdraw: stoppable(context) }),
  },
  {
    words: ['status'],
    who: anyone,
    run: ({ pending: { length }, delayed }) => ({
      reply: length === 0 ? SAY.idle : (delayed ? SAY.delayed : SAY.working)(length),
    }),
  },
  {
    words: ['mute'],
    who: inChannels,
    run: ({ pending }) => ({
      reply: SAY.muted,
      muted: true,
      withdraw: pending.filter(({ kind }) => kind === 'reply'),
    }),
  },
  { words: ['unmute'], who: inChannels, run: () => ({ reply: SAY.unmuted, muted: false }) },
  { words: ['why'], who: anyone, run: () => ({ reply: WHY.undelivered, explains: true }) },
  {
    words: ['help'],
    who: anyone,
    run: () => ({
      reply: SAY.help([...SAY.aboutTasks, ...COMMANDS.map(({ words: [name] }) => `- \`${name}\`: ${SAY.about[name]}`)]),
    }),
  },
];

/** The command that a whole message is, whatever its case, emphasis and closing punctuation. */
export function commandIn(words: string): ((context: CommandContext) => CommandResult) | undefined {
  if (words.length > 40) return undefined;
  const said = words.toLowerCase().replace(/^[\s,:*_`]+|[\s,.!?*_`]+$/g, '');
  const command = COMMANDS.find((one) => one.words.includes(said));
  // With its question mark, it is a question about the last answer, and the model's to take.
  if (!command || (said === 'why' && words.includes('?'))) return undefined;
  return (context) => {
    const refusal = command.who(context);
    return refusal === undefined ? command.run(context) : { reply: refusal };
  };
}
