import { afterEach, describe, expect, test, vi } from 'vitest';
import { IMAGES_REFUSED } from '../../src/actors/provider.js';
import { API_KEY, fail, say, use } from '../support/stand-in.js';
import { CHOOSERS, connect, HELLO, PIXEL, SERVICES } from './services.js';

const textAndCall = [...say('Half').blocks, ...use('look').blocks];
const never = new Promise(() => {});
const slowDown = (wait) => fail(429, 'rate_limit_error', 'slow', { 'retry-after': wait });
const withImage = (image = PIXEL) => ({ entries: [{ ...HELLO, images: [image] }] });
const PASSING = { type: 'passing_error' };
const DECIDED = '{"choice":"same","reason":"No news."}';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe.each(Object.keys(SERVICES))('%s', (name) => {
  test.each([
    ['an answer, without its reasoning,', say('Hi'), { type: 'answer', entry: { text: 'Hi', calls: [] } }],
    ['a call', use('look', { q: 1 }), { type: 'tool_calls', entry: { calls: [{ name: 'look', input: { q: 1 } }] } }],
    ['a promise of calls with none', say('So', 'tool_use'), PASSING],
    [
      'running out of room',
      { blocks: textAndCall, stop: 'max_tokens' },
      { type: 'cut_short', entry: { text: 'Half', calls: [] } },
    ],
    ['a refusal', say('No', 'refusal'), { type: 'declined' }],
    ['an unknown stop reason', { blocks: textAndCall, stop: 'novel' }, { ...PASSING, code: 'novel' }],
    ['a dropped connection', { ...say('Half'), cutAfter: -2, ending: 'drop' }, PASSING],
    ['429', slowDown('7'), { ...PASSING, retryAfterMs: 7000 }],
    ['429 until a distant date', slowDown('Fri, 01 Jan 2100 00:00:00 GMT'), { ...PASSING, retryAfterMs: 120_000 }],
    ['429 with an unreadable wait', slowDown('soon'), { ...PASSING, retryAfterMs: 0 }],
    ['529', fail(529, 'overloaded_error'), { ...PASSING, code: '529 overloaded_error' }],
    ['400', fail(400, 'invalid_request_error'), { type: 'lasting_error', code: '400 invalid_request_error' }],
    ['400 named with text', fail(400, 'the offer is 3,200'), { type: 'lasting_error', code: '400 error' }],
    ['400 for length', fail(400, 'invalid_request_error', 'prompt is too long: 9 tokens'), { type: 'too_long' }],
    ['400 about images, when none was sent,', fail(400, 'bad', 'no image'), { type: 'lasting_error', code: '400 bad' }],
    ['413', fail(413, 'request_too_large'), { type: 'too_long' }],
  ])('%s is handled, in one request', async (_, move, step) => {
    const { api, converse } = await connect(name, move);
    expect(await converse()).toMatchObject(step);
    expect(api.requests).toHaveLength(1);
  });

  test('a stream that ends before its stop reason is never an answer', async () => {
    const { api, converse } = await connect(name);
    for (let cutAfter = -2; cutAfter > -15; cutAfter -= 1) {
      api.script = () => ({ blocks: textAndCall, stop: 'tool_use', cutAfter });
      expect(await converse()).toMatchObject(PASSING);
    }
  });

  test.each([
    ['before its headers', never],
    ['midway', { ...say('Half'), cutAfter: -2, ending: 'stall' }],
  ])('a service that falls silent %s is a passing error', async (_, move) => {
    const { converse } = await connect(name, move, { idleTimeoutMs: 100 });
    expect(await converse()).toMatchObject(PASSING);
  });

  test('a wrong key is a lasting error', async () => {
    const { converse } = await connect(name, say('Hi'), { apiKey: 'wrong' });
    expect(await converse()).toEqual({ type: 'lasting_error', code: expect.stringMatching(/^401 /) });
  });

  test('calls are accepted back with their results after being stored', async () => {
    const blocks = [...textAndCall, ...use('look', { q: 2 }).blocks];
    const { api, converse } = await connect(name, { blocks, stop: 'tool_use' });
    const { entry } = JSON.parse(JSON.stringify(await converse()));
    expect(entry.calls.map(({ input }) => input)).toEqual([{}, { q: 2 }]);
    const results = entry.calls.map(({ id }, index) => ({ call: id, text: `result ${index}`, failed: index === 0 }));
    api.script = () => say('Done');
    const step = await converse({ entries: [HELLO, entry, { role: 'tool', results }], mayCallTools: false });
    expect(step).toMatchObject({ type: 'answer', entry: { text: 'Done' } });
    expect(api.requests[1].raw).toMatch(/Be brief.*result 0.*result 1/);
    expect(api.requests.map(({ raw }) => /"tool_choice":(\{"type":)?"none"/.test(raw))).toEqual([false, true]);
  });

  test('a session with no tools is accepted', async () => {
    const { converse } = await connect(name, say('Hi'));
    expect(await converse({ tools: [], mayCallTools: false })).toMatchObject({ type: 'answer' });
  });

  test('an image arrives with its text', async () => {
    const { api, converse } = await connect(name, say('A dot'));
    expect(await converse(withImage())).toMatchObject({ type: 'answer' });
    expect(api.requests).toMatchObject([{ images: [PIXEL], raw: expect.stringContaining('hello') }]);
  });

  test.each([
    ['makes the request too large', fail(413, 'request_too_large')],
    ['meets a model with no vision', fail(500, 'server_error', 'image input is not supported')],
  ])('an image that %s is named as the cause', async (_, move) => {
    const { converse } = await connect(name, move);
    expect(await converse(withImage())).toEqual(IMAGES_REFUSED);
  });

  test('a corrupt image is named as the cause', async () => {
    const { api, converse } = await connect(name, say('Hi'));
    const corrupt = { ...PIXEL, base64: 'AAAA' };
    expect(await converse(withImage(corrupt))).toEqual(IMAGES_REFUSED);
    expect(api.refusedImages).toEqual([corrupt]);
  });

  test.each([fail(500, 'api_error'), fail(429, 'rate_limit_error', 'too many images a minute')])(
    'an image is not blamed for a $status that will pass',
    async (move) => {
      const { converse } = await connect(name, move);
      expect(await converse(withImage())).toMatchObject(PASSING);
    },
  );

  test('an abort ends converse', async () => {
    const service = await connect(name);
    service.api.script = () => (service.abort(), never);
    await expect(service.converse()).rejects.toThrow(/abort/i);
  });

  test('the SDK takes no account or log level from the environment', async () => {
    for (const key of ['API_KEY', 'AUTH_TOKEN', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) {
      vi.stubEnv(`${name.toUpperCase()}_${key}`, 'ambient');
    }
    vi.stubEnv(`${name.toUpperCase()}_LOG`, 'debug');
    const logs = [vi.spyOn(console, 'debug'), vi.spyOn(console, 'info')];
    const { api, converse } = await connect(name, say('Hi'));
    await converse();
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
    expect(JSON.stringify(api.requests[0].headers)).not.toContain('ambient');
    expect(logs.flatMap((log) => log.mock.calls)).toEqual([]);
  });

  test('a decision is one request, with no tools', async () => {
    const { api, choose } = await connect(name, say(DECIDED));
    expect(await choose()).toEqual({ choice: 'same', reason: 'No news.' });
    expect(api.choices).toMatchObject([{ question: 'Has it changed?', options: ['changed', 'same'] }]);
    expect(api.choices[0].body).not.toHaveProperty('tools');
    expect(api.requests).toEqual([]);
  });

  test.each([
    ['prose', say('same')],
    ['another shape', say('["same"]')],
    ['a refusal', say(DECIDED, 'refusal')],
    ['a truncated reply', say(DECIDED, 'max_tokens')],
    ['a stream that ends early', { ...say(DECIDED), cutAfter: -2 }],
  ])('a decision answered with %s is left to its default', async (_, move) => {
    const { api, choose } = await connect(name, move);
    expect(await choose()).toBeUndefined();
    expect(api.choices).toHaveLength(1);
  });
});

describe.each(Object.keys(CHOOSERS))('%s, choosing', (name) => {
  test.each([
    ['SAME', ['changed', 'same'], 'same'],
    ['Ab', ['ab', 'Ab'], 'Ab'],
    ['AB', ['ab', 'Ab'], undefined],
  ])('the choice %s among %j means %s', async (said, options, meant) => {
    const { choose } = await connect(name, said);
    expect((await choose(options))?.choice).toBe(meant);
  });

  test.each([
    ['no option', 'other'],
    ['an error', fail(529, 'overloaded_error')],
  ])('a decision answered with %s is left to its default', async (_, move) => {
    const { api, choose } = await connect(name, move);
    expect(await choose()).toBeUndefined();
    expect(api.choices).toHaveLength(1);
  });

  test('an abort ends choose', async () => {
    const service = await connect(name);
    service.api.choose = () => (service.abort(), never);
    await expect(service.choose()).rejects.toThrow(/abort/i);
  });

  test('a decision is left to its default at its own deadline', async () => {
    const { choose } = await connect(name, never, { choiceDeadlineMs: 50 });
    expect(await choose()).toBeUndefined();
  });
});
