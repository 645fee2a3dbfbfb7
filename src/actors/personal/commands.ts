// What the owner can say to their agent with no model. Nothing here changes anything of the team's.
import type { HandledInput } from '../../persistence/input-records.js';
import type { PushRoute, Route } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { phraseIn } from '../../tools/command-words.js';
import { cancellation, commandIn, type CommandContext, type CommandResult } from '../../tools/commands.js';
import { jobId } from '../../wording/goals.js';
import { OUTBOX, PERSONAL } from '../../wording/personal.js';
import { knownGoal, type KnownGoal } from '../goals/trunk.js';
import { isPersonal, routeOf } from './conversation.js';
import { changeItem, changeReach, unheardIn } from './outbox.js';
import { plainly, requestIn } from './phrases.js';
import { RECENT_MS } from './ways.js';

export interface OwnContext extends CommandContext {
  thread: Thread;
  /** The channels that are on. */
  routes: readonly Route[];
}

type OwnResult = CommandResult & Pick<HandledInput, 'results'>;

/** With an empty reply, what follows is answer enough. Nothing, if it is a message for the model. */
export function runCommand(message: string, name: string, context: OwnContext): OwnResult | undefined {
  const { goals, pending, routes, thread } = context;
  const words = plainly(message, name);
  const phrase = phraseIn(words, name);
  const request = phrase.says === 'words' ? requestIn(phrase.words) : undefined;
  const hasNews = () => goals.length + slackGoals(context).length + unheard(context).length > 0;
  if (request === 'help') return { reply: PERSONAL.help(name, routes) };
  if (request === 'results') return results(context);
  if (request === 'status' || (phrase.says === 'loose_status' && hasNews())) return status(context);
  // On a call with something under way, it can only mean "with the result".
  const isAwaiting = routeOf(thread) === 'phone' && goals.length + pending.length > 0;
  if (request === 'call_now') return isAwaiting ? naming('phone', context) : callBack(context);
  if (request && (hasNews() || pending.length > 0)) return naming(request, context);
  // A thread here holds every subject, so a message that is still unanswered is not "the job".
  if (phrase.says === 'loose_cancel' && /\bjob\b/i.test(words) && goals.length > 0) return cancellation(context);

  const given = commandIn(words, name);
  // The web chat's Stop button says this, and may be pressed just as the answer comes. It must not then cancel a job.
  if (phrase.says === 'words' && phrase.words === 'never mind' && routeOf(thread) === 'web')
    return given?.run({ ...context, goals: [] });
  if (given?.job && slackGoals(context).some(({ id }) => jobId(id) === given.job))
    return { reply: PERSONAL.cancelInSlack };
  return given?.isAboutWork || phrase.says === 'greeting' ? given?.run(context) : undefined;
}

/** The owner's open jobs in the team's conversations. They are seen from here, and steered only there. */
function slackGoals({ store, author, now }: { store: ReadTables; author: string; now: number }): KnownGoal[] {
  return store.openGoals
    .listIntact([])
    .flatMap((id) => knownGoal(store, id, now) ?? [])
    .filter(({ isOpen, requester, thread }) => isOpen && requester === author && !isPersonal(thread.conversation));
}

function unheard({ store, thread }: OwnContext) {
  return unheardIn(store, thread.conversation);
}

function status(context: OwnContext): CommandResult {
  const { pending, goals, hold } = context;
  return {
    reply: PERSONAL.status({
      hold,
      pending: pending.length,
      goals,
      inSlack: slackGoals(context),
      unheard: unheard(context),
    }),
  };
}

function results(context: OwnContext): OwnResult {
  const { thread: wantedIn } = context;
  const items = unheard(context);
  if (items.length === 0) return { reply: OUTBOX.empty([...context.goals, ...slackGoals(context)]) };
  const writes = (tables: Tables) => {
    for (const item of items) changeItem(tables, wantedIn.conversation, item, () => ({ wantedIn }));
  };
  return { reply: '', writes, results: items.map(({ subject }) => subject) };
}

function callBack({ routes, thread, at, now }: OwnContext): CommandResult {
  if (!routes.includes('phone')) return { reply: PERSONAL.routeOff('phone') };
  return {
    reply: PERSONAL.calling[routeOf(thread) === 'phone' ? 'afterThis' : now - at > RECENT_MS ? 'late' : 'now'],
    writes: (tables) => changeReach(tables, thread.conversation, () => ({ callWanted: { thread, at } })),
  };
}

/** What is unheard already is asked for by this, even on a route that it has tried. */
function naming(route: PushRoute, context: OwnContext): CommandResult {
  const { routes, thread, at } = context;
  const { conversation } = thread;
  if (!routes.includes(route)) return { reply: PERSONAL.routeOff(route) };
  const items = unheard(context);
  const call = route === 'phone' && routeOf(thread) !== 'phone' && items.length > 0 ? callBack(context) : undefined;
  return {
    reply: call?.reply ?? PERSONAL.named(route, routes),
    writes(tables) {
      changeReach(tables, conversation, () => ({ named: { route, at } }));
      call?.writes?.(tables);
      for (const item of route === 'phone' ? [] : items)
        changeItem(tables, conversation, item, () => ({ wantedIn: { conversation, thread: route } }));
    },
  };
}
