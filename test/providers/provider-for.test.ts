import { expect, test, vi } from 'vitest';
import { openAiAccess } from '../../src/config/environment.js';
import { ModelEntry } from '../../src/config/model-entry.js';
import { providerFor } from '../../src/providers/provider-for.js';
import { ChatApi } from '../support/chat-api.js';
import { MessagesApi } from '../support/messages-api.js';
import { API_KEY } from '../support/stand-in.js';

const loaded = vi.hoisted((): string[] => []);
vi.mock('openai', (original) => (loaded.push('openai'), original()));
vi.mock('@anthropic-ai/sdk', (original) => (loaded.push('anthropic'), original()));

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

test.each([
  [undefined, { provider: 'anthropic', id: 'claude-sonnet-5-6' }],
  [null, { provider: 'anthropic', id: 'claude-sonnet-5-6' }],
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
])('model: %j is refused with its cause', (given, key, message) => {
  expect(ModelEntry.safeParse(given).error?.issues).toMatchObject([
    { path: [key], message: expect.stringContaining(message) },
  ]);
});

test('a key is needed unless an address is given, and is used with one', () => {
  expect(() => openAiAccess({ OPENAI_BASE_URL: ' ' })).toThrow(/OPENAI_API_KEY is not set.*OPENAI_BASE_URL/);
  expect(() => openAiAccess({ OPENAI_BASE_URL: 'localhost:8080' })).toThrow(/OPENAI_BASE_URL must be an http/);
  const env = { OPENAI_BASE_URL: 'http://models.invalid/v1', OPENAI_API_KEY: ` ${API_KEY}\n` };
  expect(openAiAccess(env)).toEqual({ baseUrl: env.OPENAI_BASE_URL, apiKey: API_KEY });
});
