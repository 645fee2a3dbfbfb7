import { expect, test, vi } from 'vitest';
import { openAiAccess } from '../../src/config/environment.js';
import { ModelEntry } from '../../src/config/model-entry.js';
import { providerFor } from '../../src/providers/provider-for.js';
import { ChatApi } from '../support/chat-api.js';
import { JevApi } from '../support/jev-api.js';
import { MessagesApi } from '../support/messages-api.js';
import { API_KEY } from '../support/stand-in.js';

const loaded = vi.hoisted((): string[] => []);
vi.mock('openai', (original) => (loaded.push('openai'), original()));
vi.mock('@anthropic-ai/sdk', (original) => (loaded.push('anthropic'), original()));
vi.mock('@typesafe-ai/sdk', (original) => (loaded.push('jev'), original()));

const decide = (provider) => provider.choose('Well?', ['yes'], new AbortController().signal);

test('each provider is built from its settings, and loads only its own SDK', async () => {
  expect(await providerFor(ModelEntry.parse({ provider: 'offline' }), {})).toMatchObject({ id: 'offline' });
  expect(loaded).toEqual([]);

  const local = Object.assign(await ChatApi.start(), { needsKey: false });
  const openai = await providerFor({ provider: 'openai', id: 'sample' }, { OPENAI_BASE_URL: local.url });
  expect(await decide(openai)).toMatchObject({ choice: 'yes' });
  expect(local.choices[0].body.model).toBe('sample');
  expect(local.choices[0].headers).not.toHaveProperty('authorization');
  expect(loaded).toEqual(['openai']);

  const env = { ANTHROPIC_BASE_URL: (await MessagesApi.start()).url, ANTHROPIC_API_KEY: API_KEY };
  expect(await decide(await providerFor(ModelEntry.parse({}), env))).toMatchObject({ choice: 'yes' });
  expect(loaded).toEqual(['openai', 'anthropic']);
});

test('Jev takes over the choices of any provider, and nothing else', async () => {
  const [jev, local] = [await JevApi.start(), Object.assign(await ChatApi.start(), { needsKey: false })];
  const env = { TYPESAFE_API_KEY: API_KEY, TYPESAFE_BASE_URL: jev.url, OPENAI_BASE_URL: local.url };
  const choices = { provider: 'jev' };
  const offline = await providerFor(ModelEntry.parse({ provider: 'offline', choices }), env);
  const openai = await providerFor(ModelEntry.parse({ provider: 'openai', id: 'sample', choices }), env);
  expect([await decide(offline), await decide(openai)]).toMatchObject([{ choice: 'yes' }, { choice: 'yes' }]);
  expect([jev.choices.map(({ body }) => body.model), local.choices]).toEqual([['jev-latest', 'jev-latest'], []]);
  expect([offline, openai]).toMatchObject([{ id: 'offline', hasNoModel: true }, { id: 'openai/sample' }]);
  const request = { system: '', tools: [], entries: [{ role: 'user', text: 'hello' }], mayCallTools: false } as const;
  const brief = { question: 'hello', passages: [], mayStaySilent: false };
  expect(await openai.converse({ ...request, brief }, new AbortController().signal)).toMatchObject({ type: 'answer' });

  expect(await providerFor(ModelEntry.parse({ provider: 'offline' }), env)).not.toHaveProperty('choose');
  await expect(
    providerFor(ModelEntry.parse({ provider: 'offline', choices }), { TYPESAFE_BASE_URL: jev.url }),
  ).rejects.toThrow('TYPESAFE_API_KEY is not set');
});

test.each([
  [undefined, { provider: 'anthropic', id: 'claude-sonnet-5-6' }],
  [null, { provider: 'anthropic', id: 'claude-sonnet-5-6' }],
  [{ choices: null }, { provider: 'anthropic', id: 'claude-sonnet-5-6' }],
  [
    { id: 'other', choices: { provider: 'Jev', id: 'jev-1.13' } },
    { provider: 'anthropic', id: 'other', choices: { provider: 'jev', id: 'jev-1.13' } },
  ],
  [{ id: 'other' }, { provider: 'anthropic', id: 'other' }],
  [
    { provider: 'OpenAI', id: 'Sample' },
    { provider: 'openai', id: 'Sample' },
  ],
])('model: %j is read', (given, read) => {
  expect(ModelEntry.parse(given)).toEqual(read);
});

test.each([
  [{ provider: 'openai' }, 'id', 'is required by the openai provider'],
  [{ provider: 'ollama' }, 'provider', 'must be anthropic, openai or offline'],
  [{ choices: 'jev' }, 'choices', 'must be { provider: jev }'],
  [{ choices: { provider: 'openai' } }, 'choices.provider', 'must be jev'],
])('model: %j is refused with its cause', (given, key, message) => {
  expect(ModelEntry.safeParse(given).error?.issues).toMatchObject([
    { path: key.split('.'), message: expect.stringContaining(message) },
  ]);
});

test('a key is needed unless an address is given, and is used with one', () => {
  expect(() => openAiAccess({ OPENAI_BASE_URL: ' ' })).toThrow(/OPENAI_API_KEY is not set.*OPENAI_BASE_URL/);
  expect(() => openAiAccess({ OPENAI_BASE_URL: 'localhost:8080' })).toThrow(/OPENAI_BASE_URL must be an http/);
  const env = { OPENAI_BASE_URL: 'http://models.invalid/v1', OPENAI_API_KEY: ` ${API_KEY}\n` };
  expect(openAiAccess(env)).toEqual({ baseUrl: env.OPENAI_BASE_URL, apiKey: API_KEY });
});
