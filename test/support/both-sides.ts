import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import type { Host } from '../../src/actors/personal/line.js';
import { screenedSources } from '../../src/actors/scope/screening.js';
import { Meter } from '../../src/actors/spend/meter.js';
import { serve } from '../../src/app.js';
import { systemClock as clock } from '../../src/clock.js';
import { openConfig } from '../../src/config/config.js';
import { slackAccess } from '../../src/config/environment.js';
import { featuresOf } from '../../src/features.js';
import { McpTools } from '../../src/mcp/tools.js';
import { openMemory } from '../../src/memory/open.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { addSampleTeam } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { webTransport } from '../../src/slack/api.js';
import { keepConnected } from '../../src/slack/socket.js';
import { combined } from '../../src/sources/combined.js';
import { Library } from '../../src/sources/library.js';
import { memoryLog, tempDir, writeFiles } from './basics.js';

/**
 * The team's assistant with all its features, on the real Slack SDK and library, and beside it the owner's agent on
 * puppet lines. A message with "Research" in it becomes a job, and one with "Also" adds to it.
 */
export async function bothSides({ config: changes = {}, files = {}, added = [] as object[] } = {}) {
  const dir = tempDir();
  cpSync('sample', dir, { recursive: true, filter: (path) => path !== join('sample', 'data') });
  const configFile = join(dir, 'threadwork.yaml');
  const base = {
    ...parse(readFileSync(configFile, 'utf8')),
    memory: { read: true, write: true },
    timing: { settle_seconds: 0.1, watch_seconds: 0.2, amend_seconds: 0 },
    health: { alert_seconds: 86_400 },
  };
  writeFiles(dir, { ...files, 'threadwork.yaml': stringify({ ...base, ...changes }) });
  const [sandbox, log] = [await Sandbox.start(), memoryLog()];
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  const config = openConfig(configFile, log);
  const { dataDir } = config();
  const [store, library] = [await openStore(dataDir), new Library({ config, clock, log })];
  const memory = openMemory({ config, dataDir, store, env: {}, clock, log });
  const meter = new Meter({ store, clock, log, model: () => config().model });
  const toolset = new McpTools({ servers: () => config().mcp, documents: library, folder: dir, env: {}, clock, log });
  const more = added.map((one) => screenedSources(Object(one), () => config().policy.bankDetails));

  const hosts: Record<string, Host> = {};
  const lineOn = (route) => (host: Host) => {
    hosts[route] = host;
    const request = (text) => {
      const outcome = b.outcomes[route]?.(text);
      if (!outcome) b.posts.push({ route, text });
      return Promise.resolve(outcome ?? { type: 'sent', message: String(b.posts.length) });
    };
    const cause = { ok: false, why: 'failing', code: 'unreadable' } as const;
    return {
      ...host.basis,
      compose: ({ markdown, footer }) =>
        markdown ? [[markdown, ...(footer?.sources ?? []).map(({ name }) => name)].join('\n')] : [],
      send: (post, text) => host.sends.once(post, { taken: 'delivered' }, () => request(text)),
      find: (post) =>
        Promise.resolve(host.sends.find(post) ?? { type: 'cannot_tell' as const, cause, isFinal: route !== 'sms' }),
      showWorking: () => Promise.resolve(),
    };
  };
  const provider = {
    id: 'scripted',
    async converse({ system, tools, entries, brief: { question } }) {
      const route = system.includes('Juno') ? 'personal' : 'team';
      b.requests.push({ route, question, tools: tools.map(({ name }) => name), seen: JSON.stringify(entries) });
      const move = await b.answer(question, entries.at(-1).results);
      const entry = { role: 'assistant', text: '', calls: [] };
      if (typeof move === 'string') return { type: 'answer', entry: { ...entry, text: move } };
      const calls = move.map(([name, input = {}], index) => ({ id: `call-${index}`, name, input }));
      return { type: 'tool_calls', entry: { ...entry, calls } };
    },
    choose(question, options) {
      b.choices.push({ question, options });
      const said = /<last_message.*\n([^]*)\n<\/last_message>/.exec(question)?.[1] ?? '';
      const choice = said.includes('Research') ? 'queue' : said.includes('Also') ? 'update' : 'pass';
      return Promise.resolve(options.includes(choice) ? { choice, reason: 'scripted' } : undefined);
    },
  };

  let [serial, stopping, served] = [0, new AbortController(), Promise.resolve()];
  async function start(routes = ['sms', 'telegram', 'web']) {
    const access = slackAccess(sandbox.env);
    const caughtUp = () => log.lines.filter((line) => line.includes('Caught up with Slack')).length;
    const before = caughtUp();
    const lines = Object.fromEntries(routes.map((route) => [route, lineOn(route)]));
    stopping = new AbortController();
    const parts = {
      ...config(),
      assistantName: 'JR',
      store,
      sources: combined([library, ...more, memory.sources]),
      documents: library,
      toolset,
      toolWrites: toolset,
      features: featuresOf(config, meter, memory, {
        patience: () => config().patience,
        broken: () => undefined,
        withheld: () => Promise.resolve([]),
        isOnline: () => true,
      }),
      provider: Object(provider),
      transport: webTransport(access.botToken, access.apiUrl),
      connect: (events, signal) => keepConnected({ ...events, access, clock, log }, signal),
      policy: () => config().policy,
      lists: () => config().lists,
      personal: routes.length > 0 ? { name: 'Juno', lines } : undefined,
      spending: { meter, caps: () => config().caps },
      access,
      clock,
      log,
    };
    served = serve(parts, stopping.signal);
    await expect.poll(caughtUp).toBeGreaterThan(before);
  }

  const b = {
    configFile,
    sandbox,
    slack,
    store,
    log,
    posts: [] as { route: string; text: string }[],
    requests: [] as { route: string; question: string; tools: string[]; seen: string }[],
    choices: [] as { question: string; options: string[] }[],
    /** Words, or a list of calls. `results` are those of the calls before. */
    answer: (question, _results?): unknown => `Re: ${question}`,
    /** By route: what a send comes to, if it is not to arrive. */
    outcomes: {},
    heard: (route) => b.posts.filter((post) => post.route === route).map(({ text }) => text),
    /** No Work and no job has anything left to do. */
    quiet: () => expect.poll(() => [...store.unfinished.list([]), ...store.openGoals.list([])]).toEqual([]),
    accept: (route, text) => hosts[route]!.accept({ id: `said-${(serial += 1)}`, text }),
    /** Resolves with the last that was heard there, once all is quiet and nothing more is being offered. */
    async say(route, text) {
      await b.accept(route, text);
      await b.quiet();
      return b.heard(route).at(-1);
    },
    hears: (route, words) => expect.poll(() => b.heard(route).join('\n')).toContain(words),
    /** Resolves with the replies in its thread, once there is a new one. */
    async inSlack(room, person, text, options: Parameters<typeof slack.say>[3] = {}) {
      const before = options.thread ? slack.posts(room, options.thread).length : 0;
      const ts = slack.say(room, person, `<@${BOT_USER}> ${text}`, options);
      const replies = () => slack.posts(room, options.thread ?? ts).map((post) => post.text);
      await expect.poll(() => replies().length).toBeGreaterThan(before);
      return { ts, replies, reply: replies().at(-1)! };
    },
    start,
    stop: () => (stopping.abort(), served),
  };
  onTestFinished(async () => {
    await b.stop();
    await Promise.all([toolset.close(), meter.close()]);
    library.close();
    sandbox.close();
    await store.close();
  });
  await start();
  return b;
}
