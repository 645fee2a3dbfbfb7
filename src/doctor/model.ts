import type { ModelFailure, ModelRequest, ModelStep } from '../actors/provider.js';
import { KNOWN_PRICES } from '../actors/spend/cost.js';
import { envFileOf } from '../config/env-file.js';
import { providerFor } from '../providers/provider-for.js';
import { MODEL as SAY, SETTINGS } from '../wording/doctor.js';
import { failed, note, ok, orFail, warning, type Check, type Finding } from './check.js';

/** It holds nothing of the team's. Every turn offers tools, so a server that takes none must fail here too. */
const REQUEST: ModelRequest = {
  system: SAY.prompt.system,
  tools: [{ name: 'wait', description: SAY.prompt.tool, input: { type: 'object', properties: {} } }],
  entries: [{ role: 'user', text: SAY.prompt.question }],
  mayCallTools: true,
  brief: { question: SAY.prompt.question, passages: [], mayStaySilent: false },
};

export const model: Check = {
  id: 'model',
  title: 'Model',
  async *run({ need, configFile, signal }) {
    const entry = { ...need('config').model, choices: undefined };
    if (entry.provider === 'offline') return yield note(SAY.offline);
    const provider = await orFail(() => providerFor(entry, need('env')), SETTINGS.inEnv(envFileOf(configFile)));
    yield findingOf(await provider.converse(REQUEST, signal), provider.id, entry.provider.toUpperCase());
    const { input, output } = { ...KNOWN_PRICES.get(provider.id), ...entry.price };
    if (input === undefined || output === undefined) yield warning(SAY.noPrice(provider.id, 'model.price'));
  },
};

export const jev: Check = {
  id: 'jev',
  title: 'Jev',
  async *run({ need, configFile, signal }) {
    const { choices } = need('config').model;
    if (!choices) return;
    // Beside the offline provider, so that the other model's settings have no bearing on this.
    const entry = { provider: 'offline', id: '', choices } as const;
    const provider = await orFail(() => providerFor(entry, need('env')), SETTINGS.inEnv(envFileOf(configFile)));
    let id = `jev/${choices.id}`;
    const chosen = await provider.choose?.(SAY.prompt.choice, ['yes', 'no'], signal, (usage) => (id = usage.model));
    if (!chosen) return yield failed(SAY.noChoice);
    yield ok(SAY.answers(id));
    const { input } = { ...KNOWN_PRICES.get(id), ...choices.price };
    if (input === undefined) yield warning(SAY.noPrice(id, 'model.choices.price'));
  },
};

/** `prefix` begins the names of the provider's variables. */
function findingOf(step: ModelStep, id: string, prefix: string): Finding {
  if ('entry' in step) return ok(SAY.answers(id));
  const code = 'code' in step ? step.code : step.type;
  return failed({ what: SAY.noAnswer(id, code), fix: SAY.fixes[causeOf(step, code)](prefix) });
}

function causeOf({ type }: ModelFailure, code: string): keyof typeof SAY.fixes {
  if (code === 'connection') return 'connection';
  if (/^40[13] /.test(code)) return 'key';
  if (code.startsWith('404 ')) return 'name';
  if (/^402 |quota|billing/.test(code)) return 'credit';
  return type === 'passing_error' ? 'busy' : 'refused';
}
