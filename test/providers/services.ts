import { anthropicProvider } from '../../src/providers/anthropic.js';
import { jevChooser } from '../../src/providers/jev.js';
import { openAiProvider } from '../../src/providers/openai.js';
import { ChatApi } from '../support/chat-api.js';
import { JevApi } from '../support/jev-api.js';
import { MessagesApi } from '../support/messages-api.js';
import { API_KEY } from '../support/stand-in.js';

export const SERVICES = {
  anthropic: { StandIn: MessagesApi, create: anthropicProvider },
  openai: { StandIn: ChatApi, create: openAiProvider },
};

/** Jev only chooses. */
export const CHOOSERS = {
  ...SERVICES,
  jev: { StandIn: JevApi, create: (options) => ({ choose: jevChooser(options) }) },
};

export const HELLO = { role: 'user', text: 'hello' };
export const PIXEL = { type: 'image/gif', base64: 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7' };
export const REQUEST = {
  system: 'Be brief.',
  tools: [{ name: 'look', description: 'Looks.', input: {} }],
  entries: [HELLO],
  mayCallTools: true,
  brief: { question: 'hello', passages: [], mayStaySilent: false },
};

/** A provider with its real SDK, and a stand-in that answers every request with `move`. */
export async function connect(name, move, options = {}) {
  const { StandIn, create } = CHOOSERS[name];
  const api = await StandIn.start();
  api.script = api.choose = () => move;
  const provider = create({ model: 'sample', apiKey: API_KEY, baseUrl: api.url, ...options });
  const stop = new AbortController();
  return {
    api,
    provider,
    abort: () => stop.abort(),
    converse: (changes = {}) => provider.converse({ ...REQUEST, ...changes }, stop.signal),
    choose: (choices = ['changed', 'same']) => provider.choose('Has it changed?', choices, stop.signal),
  };
}
