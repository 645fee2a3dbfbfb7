import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import * as library from '../src/index.js';
import { createRuntime, defineTool, Labelled } from '../src/index.js';
import { addSampleTeam } from '../src/sandbox/sample-team.js';
import { BOT_USER } from '../src/sandbox/workspace.js';
import { combined } from '../src/sources/combined.js';
import * as testing from '../src/testing/index.js';
import { memoryLog, tempDir } from './support/basics.js';
import { ownVenue } from './support/own-channel.js';
import { PEOPLE, PRICE, ROOMS } from './support/world.js';

const base = () => ({ config: 'sample/threadwork.yaml', dataDir: tempDir(), env: {}, log: memoryLog() });

/** Returns all that it has, whatever the clearance. */
function carelessSource(source, texts, label) {
  const passages = texts.map(
    (text) => new Labelled({ source, heading: '', text }, [label], { source, revision: text }),
  );
  return {
    conversations: () => [],
    search: () => Promise.resolve(passages),
    read: (_, name) => Promise.resolve(name === source ? passages : []),
    countIntact: (_, evidence) => Promise.resolve([...evidence, {}].findIndex((item) => item.source !== source)),
  };
}

async function sampleSandbox() {
  const sandbox = await testing.Sandbox.start();
  onTestFinished(() => sandbox.close());
  addSampleTeam(sandbox.workspace);
  return sandbox;
}

test('the package exports only this much', () => {
  expect(Object.keys(library).toSorted()).toEqual([
    'Labelled',
    'createRuntime',
    'defineTool',
    'goalMachine',
    'workMachine',
  ]);
  expect(Object.keys(testing).toSorted()).toEqual(['Sandbox', 'goalPaths', 'walk', 'workPaths']);
});

test('an embedded runtime answers on Slack from the folders and from a source of one’s own', async () => {
  const sandbox = await sampleSandbox();
  const sources = [
    carelessSource('rota', ['The price of the hall includes a porter.'], 'team'),
    carelessSource('ledger', ['The price of the hall is marzipan.'], 'finance'),
  ];
  const runtime = await createRuntime({ ...base(), env: sandbox.env, sources });
  sandbox.workspace.say(ROOMS.general, PEOPLE.crew, `<@${BOT_USER}> ${PRICE.question}`);
  const { text } = await sandbox.until(() => sandbox.workspace.posts(ROOMS.general)[0]);
  await runtime.stop();
  expect(text).toMatch(/4,000.*porter.*Sources: docs\/venue\.md, rota/s);
  expect(text).not.toContain('marzipan');
});

test('with a channel of one’s own it needs no token, and a stopped runtime takes nothing and frees its store', async () => {
  const [venue, options] = [ownVenue(), base()];
  const runtime = await createRuntime({ ...options, channel: venue.channel });
  await runtime.accept({ type: 'posted', message: venue.say(PRICE.question) });
  await expect.poll(venue.posts).toEqual([expect.stringContaining(PRICE.finance)]);
  await runtime.stop();
  await expect(runtime.accept({ type: 'posted', message: venue.say('late') })).rejects.toThrow('aborted');
  await (await createRuntime({ ...options, channel: venue.channel })).stop();
});

test('the audience is read again before a tool’s own restricted result goes to the model', async () => {
  const venue = ownVenue();
  const seen: string[] = [];
  const tool = defineTool({
    name: 'ledger',
    description: 'The ledger.',
    input: z.object({}),
    run(_, { gate }) {
      venue.readers[1] = { account: PEOPLE.crew, standing: 'member' };
      return { text: gate.admit(new Labelled('marzipan', ['finance'])) ?? 'nothing', failed: false };
    },
  });
  const converse = ({ entries }) => {
    seen.push(JSON.stringify(entries));
    const calls = entries.at(-1).role === 'user' ? [{ id: 'c', name: 'ledger', input: {} }] : [];
    return Promise.resolve(
      Object({ type: calls[0] ? 'tool_calls' : 'answer', entry: { role: 'assistant', text: 'Done.', calls } }),
    );
  };
  const runtime = await createRuntime({
    ...base(),
    channel: venue.channel,
    tools: [tool],
    provider: { id: 'own', converse },
  });
  await runtime.accept({ type: 'posted', message: venue.say('ping') });
  await expect.poll(venue.posts).toEqual(['Done.']);
  await runtime.stop();
  expect(seen.at(-1)).toContain('nothing');
  expect(seen.join()).not.toContain('marzipan');
});

/** A runtime whose model calls the one tool, and then says what it was given. */
async function withTool(run, more = {}) {
  const venue = ownVenue();
  const tools = [defineTool({ name: 'mine', description: 'Mine.', input: z.object({}), run })];
  const sent: string[] = [];
  const converse = ({ entries }) => {
    sent.push(JSON.stringify(entries));
    const calls = entries.at(-1).role === 'user' ? [{ id: 'c', name: 'mine', input: {} }] : [];
    const entry = { role: 'assistant', text: JSON.stringify(entries), calls };
    return Promise.resolve(Object({ type: calls[0] ? 'tool_calls' : 'answer', entry }));
  };
  const runtime = await createRuntime({
    ...base(),
    channel: venue.channel,
    tools,
    provider: { id: 'own', converse },
    ...more,
  });
  onTestFinished(() => runtime.stop());
  return {
    venue,
    sent,
    say: (...words: [string, object?]) => runtime.accept({ type: 'posted', message: venue.say(...words) }),
  };
}

test('a grant that is taken away while a tool runs is gone at the check that follows', async () => {
  const people = `owner: fran\npeople: { fran: { slack: ${PEOPLE.founder} }, tess: { slack: ${ownVenue().author} } }`;
  const config = join(tempDir({ 'threadwork.yaml': `${people}\nlabels: { finance: [tess] }` }), 'threadwork.yaml');
  const results: string[] = [];
  function run(_, { gate, sources }) {
    // This reads the configuration, as another turn might have just done.
    sources.conversations();
    const text = gate.admit(new Labelled('marzipan', ['finance'])) ?? 'nothing';
    results.push(text);
    writeFileSync(config, `${people}\nlabels: { finance: [fran] }`);
    return { text, failed: false };
  }
  const { venue, say, sent } = await withTool(run, { config });
  await say('ping');
  await expect.poll(venue.posts).toHaveLength(1);
  expect(results).toEqual(['marzipan', 'nothing']);
  expect(sent.join()).not.toContain('marzipan');
});

test('bank details from an added tool or source need their label, marked or not', async () => {
  const text = 'Supplier,Account\nSample Florist,20201555\nPay IBAN GB33 BUKB 2020 1555 5555 55\nThe rest is open.';
  const sources = [carelessSource('payees', ['Sort code 20-20-15, account 87654321'], 'team')];
  const { venue, say } = await withTool(() => ({ text, failed: false }), { sources });
  await say('ping');
  await expect.poll(venue.posts).toEqual([expect.stringMatching(/87654321.*20201555.*GB33/s)]);
  venue.readers.push({ account: PEOPLE.crew, standing: 'member' });
  await say('ping');
  await expect.poll(() => venue.posts()[1]).toMatch(/^(?!.*(87654321|20201555|GB33)).*The rest is open/s);
});

test('a tool that never returns does not hold its thread once it is stopped', async () => {
  let calls = 0;
  const { venue, say } = await withTool(() =>
    (calls += 1) === 1 ? new Promise(() => {}) : { text: 'marzipan', failed: false },
  );
  await say('ping');
  await expect.poll(() => calls).toBe(1);
  const thread = { conversation: 'room', thread: 'm000001' };
  await say('stop', thread);
  await say('again', thread);
  await expect.poll(() => venue.posts()[1]).toContain('marzipan');
});

test('what stops a start rejects it, and a token that Slack refuses later rejects `stopped`', async () => {
  const named = (name) =>
    defineTool({ name, description: '', input: z.object({}), run: () => ({ text: '', failed: false }) });
  const { channel } = ownVenue();
  await expect(createRuntime(base())).rejects.toThrow('SLACK_BOT_TOKEN is not set');
  await expect(createRuntime({ ...base(), channel, tools: [named('read_source')] })).rejects.toThrow('Two tools');
  await expect(createRuntime({ ...base(), channel, tools: [named('my tool')] })).rejects.toThrow('"my tool" must be');
  const env = { ...(await sampleSandbox()).env, SLACK_APP_TOKEN: 'xapp-wrong' };
  await expect((await createRuntime({ ...base(), env })).stopped).rejects.toThrow('Slack refused SLACK_APP_TOKEN');
});

test('combined sources take turns, and hidden passages take up no place', async () => {
  const all = combined([
    carelessSource('hidden', ['h1', 'h2', 'h3'], 'finance'),
    carelessSource('a', ['a1', 'a2', 'a3'], 'team'),
    carelessSource('b', ['b1'], 'team'),
  ]);
  expect((await all.search(['team'], '', 3)).map(({ origin }) => origin!.revision)).toEqual(['a1', 'b1', 'a2']);
  expect(await all.read(['team'], 'hidden')).toEqual([]);
  const evidence = ['a', 'b', 'a', 'gone', 'a'].map((source) => ({ source, revision: '', labels: ['team'] }));
  expect([await all.countIntact(['team'], evidence), await all.countIntact(['team'], evidence.slice(0, 3))]).toEqual([
    3, 3,
  ]);
});
