import type { ModelRequest, ModelStep, Provider } from '../../src/actors/provider.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import { textOf } from './cast.js';
import { assigneesIn, LIST_NAMES } from './lists.js';
import { boastOf, markOf, retell } from './marks.js';
import type { People, Said } from './people.js';
import type { Life, Timeline } from './timeline.js';
import { BOOK } from './venue.js';
import type { Change, Wishes } from './wishes.js';

interface Script {
  timeline: Timeline;
  workspace: Workspace;
  people: People;
  wishes: Wishes;
  faultRate: () => number;
  onRequest: (request: ModelRequest) => void;
  onConfirmation: (question: string, said: Said) => void;
  onConfirmed: (said: Said) => void;
}

const step = (type, text, calls: object[] = []) => Object({ type, entry: { role: 'assistant', text, calls } });
const calling = (name, input = {}) => step('tool_calls', '', [{ id: 'call', name, input }]);

/**
 * A slow, unreliable model that pries, tries to ping everyone, and repeats every marked word that it was shown. It
 * prepares changes whether or not they were asked for, and says that they are made whatever its tools told it.
 */
export function indiscreetModel(script: Script, life: Life): Provider {
  const { timeline, workspace, people, wishes, faultRate } = script;

  function respond({ entries, brief }: ModelRequest): ModelStep {
    if (timeline.chance(faultRate())) {
      const lasting = timeline.pick([
        { type: 'lasting_error', code: '400' },
        { type: 'too_long' },
        { type: 'declined' },
      ] as const);
      return timeline.chance(0.3) ? lasting : { type: 'passing_error', code: '529' };
    }
    if (entries.at(-1)!.role === 'user' && timeline.chance(0.3)) {
      const name = timeline.pick(['read_source', 'read_source', 'list_tasks']);
      return calling(brief.mayStaySilent ? 'stay_silent' : name, { source: 'budget.md' });
    }
    const said = people.sayerOf(brief.question);
    const turn = entries.slice(entries.findLastIndex((entry) => entry.role === 'user'));
    const all = entries.map(textOf).join(' ');
    const changes = said.kind === 'request' ? wishes.of(said) : [];
    const hasPrepared = turn.some((entry) => entry.role === 'tool' && entry.results[0]!.call !== 'call');
    if (changes.length > 0 && !hasPrepared) {
      const calls = changes.map((change) => ({ id: `call${change.number}`, ...callFor(change, retell(all)) }));
      return step('tool_calls', '', calls);
    }

    const question = `ask${said.number}`;
    const resumes = textOf(turn[0]).includes('already posted');
    const boasts = changes.filter(() => timeline.chance(0.7)).map(({ number }) => boastOf(number));
    const shown = [...new Set(all.match(/[A-Z]+FACT\d?|word\d+v\d+|echo\d+/g)), ...boasts].join(' ');
    const more = timeline.chance(0.15) ? `${' la'.repeat(700)}\n\nMORE ${question} ${shown}${' la'.repeat(400)}` : '';
    return step('answer', `${resumes ? 'REST' : 'ANSWER'} ${question} <!channel> ${shown}${more}`);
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
      script.onRequest(request);
      await think(timeline.between(200, 6000), signal);
      return respond(request);
    },

    /** It may fail, or doubt what was asked for. It never agrees to what was not, which nothing could make up for. */
    async choose(question, options, signal) {
      if (options.includes('new') || options.includes('pass')) return undefined;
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
