import type { KnownGoal } from '../actors/goals/trunk.js';
import { shortId } from '../actors/routing/references.js';
import type { Hold } from '../actors/spend/caps.js';
import type { ProposalRef } from '../persistence/action-records.js';
import type { SpokenInput } from '../persistence/input-records.js';
import type { ReadTables, Writes } from '../persistence/store.js';
import { FOLLOW_UPS } from '../wording/follow-ups.js';
import { GOALS, jobId } from '../wording/goals.js';
import { COMMANDS as SAY } from '../wording/notices.js';
import { ROUTING } from '../wording/routing.js';
import { HOLDS } from '../wording/spend.js';
import { WHY } from '../wording/why.js';
import { phraseIn } from './command-words.js';
import { byOwnerInDirect, setPause } from './pause-commands.js';
import { settleCommand } from './settle-command.js';

/** What a command can know. It is run on arrival, with no model and no place in the queue. */
export interface CommandContext {
  store: ReadTables;
  now: number;
  author: string;
  isOwner: boolean;
  direct: boolean;
  /** The unanswered messages of the thread that were sent before the command. */
  pending: readonly SpokenInput[];
  /** The Work is waiting on a service. */
  delayed: boolean;
  /** The open goals there, and the author's own open proposals. */
  goals: readonly KnownGoal[];
  proposals: readonly ProposalRef[];
  /** The author's own open follow-ups there. */
  followUps: readonly string[];
  /** The thread's Work, if it has had a request. */
  work?: string;
  /** The assistant has put a question to the author, and has no answer yet. */
  isAsked?: boolean;
  /** When the command was written. */
  at: number;
  /** What would keep a request of the author's waiting. */
  hold?: Hold;
}

export interface CommandResult {
  /** Fixed wording: it is posted with no audience check. */
  reply: string;
  withdraw?: readonly SpokenInput[];
  cancel?: readonly string[];
  takeBack?: readonly ProposalRef[];
  callOff?: readonly string[];
  muted?: boolean;
  /** Committed with the command itself. */
  writes?: Writes;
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

/** The nearest thing first: unanswered messages, else proposals, else a goal, else a follow-up. */
function stop(context: CommandContext): CommandResult {
  const { pending, proposals, goals, followUps } = context;
  const withdraw = stoppable(context);
  const more = goals.length > 0 ? ` ${GOALS.stillOpen}` : '';
  if (withdraw.length > 0) return { reply: SAY.stopped(withdraw.length) + more, withdraw };
  if (proposals.length > 0) return { reply: SAY.withdrew(proposals.length) + more, takeBack: proposals };
  if (goals.length > 0) return cancellation(context);
  if (followUps.length > 1) return { reply: FOLLOW_UPS.which };
  if (followUps.length > 0) return { reply: FOLLOW_UPS.cancelled(followUps), callOff: followUps };
  return { reply: pending.length > 0 ? SAY.notYours : SAY.stopped(0) };
}

export function cancellation(
  { author, isOwner, goals }: Pick<CommandContext, 'author' | 'isOwner' | 'goals'>,
  { all = false } = {},
): CommandResult {
  const own = goals.filter(({ requester }) => isOwner || requester === author);
  if (own.length === 0) return { reply: goals.length > 0 ? GOALS.notYours : SAY.stopped(0) };
  if (own.length > 1 && !all) return { reply: GOALS.which(own) };
  const cancel = own.map(({ id }) => id);
  return { reply: GOALS.cancelled(cancel), cancel };
}

function status(context: CommandContext): CommandResult {
  const { pending, delayed, goals, proposals, followUps, work, hold } = context;
  const aboutPending = hold ? HOLDS.waiting : delayed ? SAY.delayed : SAY.working;
  const messages = [
    ...(hold ? [HOLDS.status[hold.why]] : []),
    ...(pending.length > 0 ? [aboutPending(pending.length)] : []),
  ];
  const now =
    [
      ...messages,
      ...(proposals.length > 0 ? [SAY.proposed(proposals.length)] : []),
      ...(goals.length > 0 ? [GOALS.status(goals)] : []),
      ...(followUps.length > 0 ? [FOLLOW_UPS.open(followUps.length)] : []),
    ].join('\n') || SAY.idle;
  return { reply: work ? `${now}\n${ROUTING.workId(shortId(work))}` : now };
}

const COMMANDS: readonly Command[] = [
  { words: ['stop', 'cancel', 'never mind'], who: anyone, run: stop },
  { words: ['status'], who: anyone, run: status },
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
  { words: ['pause'], who: byOwnerInDirect, run: (context) => setPause(true, context) },
  { words: ['resume', 'unpause'], who: byOwnerInDirect, run: (context) => setPause(false, context) },
  { words: ['why'], who: anyone, run: () => ({ reply: WHY.undelivered, explains: true }) },
  {
    words: ['help'],
    who: anyone,
    run: () => ({
      reply: SAY.help([
        ...SAY.aboutQueued,
        ...Object.entries(SAY.about).map(([name, about]) => `- \`${name}\`: ${about}`),
      ]),
    }),
  },
];

export interface Given {
  /** It can only be about unfinished work, so someone with a job open need not mention the assistant. */
  isAboutWork: boolean;
  /** The owner may give it by DM even if they may not ask for anything there. */
  isForOwner?: boolean;
  /** The job that it names. */
  job?: string;
  /** Other Works that must be held still while it runs. */
  partners?: (store: ReadTables) => string[];
  /** It may still come to nothing: "stop 2027" names no job. */
  run(context: CommandContext): CommandResult | undefined;
}

/** The command that a whole message is. */
export function commandIn(words: string, assistantName: string): Given | undefined {
  const phrase = phraseIn(words, assistantName);
  const withGoal = (run: Command['run']): Given => ({
    isAboutWork: true,
    run: (context) => (context.goals.length > 0 ? run(context) : undefined),
  });
  switch (phrase.says) {
    case 'courtesy':
      return undefined;
    case 'greeting':
      return { isAboutWork: false, run: () => ({ reply: SAY.greeting }) };
    case 'loose_cancel':
      return withGoal(stop);
    case 'loose_status':
      return withGoal(status);
    case 'cancel_all':
      return withGoal((context) => cancellation(context, { all: true }));
    case 'cancel_job':
      return {
        isAboutWork: true,
        job: phrase.id,
        run(context) {
          const goals = context.goals.filter(({ id }) => jobId(id) === phrase.id);
          if (goals.length > 0) return cancellation({ ...context, goals }, { all: true });
          return phrase.isSure ? { reply: GOALS.noSuchJob } : undefined;
        },
      };
    case 'words': {
      const command = COMMANDS.find((one) => one.words.includes(phrase.words));
      // With its question mark, it is a question about the last answer, and the model's to take.
      if (!command || (phrase.words === 'why' && words.includes('?'))) return settleCommand(phrase.words);
      return {
        isAboutWork: command.run === stop || command.run === status,
        isForOwner: command.who === byOwnerInDirect,
        run(context) {
          const refusal = command.who(context);
          if (refusal === undefined) return command.run(context);
          // "Pause or go on?" may be answered with a word that would be no command of theirs.
          return context.isAsked ? undefined : { reply: refusal };
        },
      };
    }
  }
}
