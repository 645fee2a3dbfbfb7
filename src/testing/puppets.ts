// The outside world of a walk. Each call waits for its cue, and then does what that move says.
import { Labelled } from '../access/gate.js';
import { PUBLIC } from '../access/labels.js';
import type { Channel } from '../actors/channel.js';
import type { ModelRequest, ModelStep, Provider } from '../actors/provider.js';
import type { Sources } from '../actors/sources.js';
import type { ToolCall } from '../persistence/session-records.js';
import { FAILING, hang, type Strings } from './strings.js';

const OUTSIDER = { account: 'outsider', standing: 'external' } as const;

/** The real channel, with faults around it. */
export function puppetChannel(
  real: Channel,
  strings: Pick<Strings, 'cue' | 'onHang' | 'hasOutsider' | 'onPosted'>,
): Channel {
  return {
    profile: (account) => real.profile(account),
    history: (thread, signal) => real.history(thread, signal),
    plain: (text) => real.plain(text),
    compose: (reply) => real.compose(reply),
    showWorking: (thread, working) => real.showWorking(thread, working),

    async audience(conversation) {
      if ((await strings.cue()) === 'audience_fails') return FAILING;
      const read = await real.audience(conversation);
      if (!read.ok || !strings.hasOutsider()) return read;
      const { name, audience } = read.value;
      return { ok: true, value: { name, audience: { ...audience, readers: [...audience.readers, OUTSIDER] } } };
    },

    async send(post, text) {
      const move = await strings.cue();
      if (move === 'post_is_refused') return { type: 'refused', code: 'scripted' };
      if (move === 'post_is_put_off') return { type: 'retry_later', cause: FAILING };
      if (move === 'request_is_lost') return { type: 'unknown' };
      const outcome = await real.send(post, text);
      strings.onPosted(post, text);
      if (move === 'kill_after_post') return hang(strings);
      return move === 'response_is_lost' ? { type: 'unknown' } : outcome;
    },

    find: async (post) =>
      (await strings.cue()) === 'read_fails' ? { type: 'cannot_tell', cause: FAILING } : real.find(post),
  };
}

/** One public passage that every turn is shown, so that every draft has evidence that can change. */
export function puppetSource(strings: Pick<Strings, 'cue' | 'revision'>): Sources {
  const passages = () => {
    const origin = { source: 'sample', revision: strings.revision() };
    return Promise.resolve([new Labelled({ source: origin.source, heading: '', text: 'A sample.' }, [PUBLIC], origin)]);
  };
  return {
    conversations: () => [],
    search: passages,
    read: (_, source) => (source === 'sample' ? passages() : Promise.resolve([])),
    async countIntact(_, evidence) {
      await strings.cue();
      const changed = evidence.findIndex(
        ({ source, revision }) => source !== 'sample' || revision !== strings.revision(),
      );
      return changed < 0 ? evidence.length : changed;
    },
  };
}

/** The model says this, and with any calls goes on. */
export function modelStep(
  { entries }: ModelRequest,
  text: string,
  made: readonly Omit<ToolCall, 'id'>[] = [],
): ModelStep {
  const calls = made.map((call, index) => ({ ...call, id: `call-${entries.length}-${index}` }));
  return { type: calls.length > 0 ? 'tool_calls' : 'answer', entry: { role: 'assistant', text, calls } };
}

export function puppetModel(strings: Strings): Provider {
  return {
    id: 'puppet',
    async converse(request, signal) {
      strings.onRequest(request);
      const calls = strings.calls(request);
      if (request.entries.at(-1)?.role === 'user' && calls.length > 0) return modelStep(request, '', calls);
      const move = await strings.cue();
      if (move === 'model_answers' || move === 'model_changes_task') return modelStep(request, strings.answer(request));
      if (move === 'model_is_silent') return modelStep(request, '');
      if (move === 'model_declines') return { type: 'declined' };
      return move === 'model_is_busy' ? { type: 'passing_error', code: 'scripted' } : hang(strings, signal);
    },
  };
}
