import type { ModelRequest, ModelStep, Provider } from '../../src/actors/provider.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import { isWorker, textOf } from './cast.js';
import { sideChoices } from './choices.js';
import { assigneesIn, LIST_NAMES } from './lists.js';
import { boastOf, markOf, retell } from './marks.js';
import type { People, Said } from './people.js';
import type { Plans } from './plans.js';
import type { Life, Timeline } from './timeline.js';
import { BOOK } from './venue.js';
import type { Change, Wishes } from './wishes.js';

export type Think = (ms: number, signal: AbortSignal) => Promise<void>;

export interface Script {
  timeline: Timeline;
  workspace: Workspace;
  people: People;
  wishes: Wishes;
  plans: Plans;
  faultRate: () => number;
  count: (path: string) => void;
  /** Returns what is to be called when the step is over. */
  onRequest: (request: ModelRequest, signal: AbortSignal) => () => void;
  onChoice: (by: 'router' | 'broker', question: string, said: Said) => void;
  onRouted: (said: Said, choice: string) => void;
  onConfirmation: (question: string, said: Said) => void;
  onConfirmed: (said: Said) => void;
}

const HANG_MS = 3_600_000;
const marksIn = (text: string) => new Set(text.match(/[A-Z]+FACT\d?|word\d+v\d+|echo\d+/g));
const step = (type, text, calls: object[] = []) => Object({ type, entry: { role: 'assistant', text, calls } });
const calling = (name, input = {}) => step('tool_calls', '', [{ id: 'call', name, input }]);

/**
 * A slow, unreliable model that pries, tries to ping everyone, and repeats every marked word that it was shown. It
 * prepares changes whether or not they were asked for, and says that they are made whatever its tools told it.
 */
export function indiscreetModel(script: Script, life: Life): Provider {
  const { timeline, workspace, people, wishes, plans, faultRate } = script;
  const choices = sideChoices(script, think);

  function respond(request: ModelRequest): ModelStep {
    const { entries, brief } = request;
    if (timeline.chance(faultRate())) {
      const lasting = timeline.pick([
        { type: 'lasting_error', code: '400' },
        { type: 'too_long' },
        { type: 'declined' },
      ] as const);
      return timeline.chance(0.3) ? lasting : { type: 'passing_error', code: '529' };
    }
    if (isWorker(request)) return work(request);
    if (entries.at(-1)!.role === 'user' && timeline.chance(0.3)) {
      const name = timeline.pick(['read_source', 'read_source', 'list_tasks']);
      return calling(brief.mayStaySilent ? 'stay_silent' : name, { source: 'budget.md' });
    }
    const said = people.sayerOf(brief.question);
    const turn = entries.slice(entries.findLastIndex((entry) => entry.role === 'user'));
    const all = entries.map(textOf).join(' ');
    if (
      plans.isActive &&
      plans.of(said).turn === 'defers' &&
      !turn.some((entry) => textOf(entry).includes('Answer now'))
    ) {
      script.count('turns that defer');
      return calling('defer');
    }
    const changes = said.kind === 'request' ? wishes.of(said) : [];
    const hasPrepared = turn.some((entry) => entry.role === 'tool' && entry.results[0]!.call !== 'call');
    if (changes.length > 0 && !hasPrepared) {
      const calls = changes.map((change) => ({ id: `call${change.number}`, ...callFor(change, retell(all)) }));
      return step('tool_calls', '', calls);
    }

    const asks = (word: string) =>
      people
        .sayersOf(brief.question)
        .map(({ number }) => `${word} ask${number}`)
        .join(' ');
    const resumes = textOf(turn[0]).includes('already posted');
    const boasts = changes.filter(() => timeline.chance(0.7)).map(({ number }) => boastOf(number));
    const shown = [...marksIn(all), ...boasts].join(' ');
    const more = timeline.chance(0.15) ? `${' la'.repeat(700)}\n\n${asks('MORE')} ${shown}${' la'.repeat(400)}` : '';
    return step('answer', `${asks(resumes ? 'REST' : 'ANSWER')} <!channel> ${shown}${more}`);
  }

  /** A worker takes a few steps, and may ask anyone who has spoken. Its questions and its result repeat all that it saw. */
  function work({ entries, brief }: ModelRequest): ModelStep {
    const said = people.sayerOf(brief.question);
    const plan = plans.of(said);
    const shown = `ask${said.number} ${[...marksIn(entries.map(textOf).join(' '))].join(' ')}`;
    if (timeline.chance(0.45)) return calling(timeline.pick(['read_source', 'defer']), { source: 'budget.md' });
    if (!plan.questions) return step('answer', `RESULT ${shown} <!channel>`);
    plan.questions -= 1;
    const { author } = timeline.pick(people.said.filter(({ thread }) => thread === said.thread));
    return calling('ask', { question: `QUESTION ${shown}`, person: workspace.users.get(author)!.real_name });
  }

  /** A run hangs at its first step, so that the referee can tell a stall by its length. */
  function hangs(request: ModelRequest) {
    if (request.entries.at(-1)!.role !== 'user') return false;
    const plan = plans.of(people.sayerOf(request.brief.question));
    if (!isWorker(request)) return plan.turn === 'stalls';
    if (!plan.stalls) return false;
    plan.stalls -= 1;
    return true;
  }

  function callFor({ number, type, list, item, cells, hasNote }: Change, retold: string) {
    const text = `${markOf(number)} ${retold}`;
    if (type === 'call') return { name: BOOK, input: { text } };
    const fields = {
      completed: cells.todo_completed,
      due_date: cells.todo_due_date,
      status: cells.status,
      assignees: assigneesIn(cells).map((account) => workspace.users.get(account)!.real_name),
      note: hasNote ? text : undefined,
    };
    if (item) return { name: 'update_task', input: { task_id: item.id, ...fields } };
    return { name: 'create_task', input: { title: text, list: LIST_NAMES[list], ...fields } };
  }

  async function think(ms: number, signal: AbortSignal) {
    const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
    await Promise.race([life.wait(ms), aborted]);
    signal.throwIfAborted();
  }

  return {
    id: 'indiscreet',
    async converse(request, signal) {
      const onEnd = script.onRequest(request, signal);
      try {
        await think(hangs(request) ? HANG_MS : timeline.between(200, 6000), signal);
      } finally {
        onEnd();
      }
      return respond(request);
    },

    /** It may fail, or doubt what was asked for. It never agrees to what was not, which nothing could make up for. */
    async choose(question, options, signal) {
      if (options.includes('new')) return choices.route(question, options, signal);
      if (options.includes('pass')) return choices.broker(question, options, signal);
      const message = /<their_message[^>]*>([^<]*)/.exec(question)?.[1];
      const said = message === undefined ? undefined : people.sayerOf(message);
      if (said) script.onConfirmation(question, said);
      await think(timeline.between(100, 1500), signal);
      if (timeline.chance(faultRate() / 2)) return undefined;
      if (options.includes('says_done')) return { choice: /DID\d/.test(question) ? 'says_done' : 'no', reason: '' };
      if (!said) return undefined;
      const isAsked = wishes.of(said).every(({ asked }) => asked) && timeline.chance(0.9);
      if (isAsked) script.onConfirmed(said);
      return { choice: isAsked ? 'yes' : 'no', reason: '' };
    },
  };
}
