import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { Gate } from '../../src/access/gate.js';
import { viewStore } from '../../src/persistence/lmdb.js';
import { workRecord } from '../../src/persistence/work-record.js';
import { RuntimeProcess } from '../../src/sandbox/runtime-process.js';
import { addSampleTeam } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { tempDir, writeFiles } from './basics.js';
import { API_KEY, MessagesApi } from './messages-api.js';

export { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';

/** A question about the sample documents, what everyone may hear of it, and what only finance may. */
export const PRICE = { question: 'What is the price of the hall?', team: '4,000', finance: '3,200' };

/** Reads stored text as someone who holds exactly its labels. */
export const reveal = (labelled) => new Gate(labelled.labels).admit(labelled);

/** The built program, running on the sample team between the sandbox and the Messages stand-in. */
export async function startWorld({ config = {}, files = {}, start = true } = {}) {
  const dir = tempDir();
  cpSync('sample', dir, { recursive: true, filter: (path) => path !== join('sample', 'data') });
  writeFiles(dir, files);
  const configFile = join(dir, 'threadwork.yaml');
  const base = {
    ...parse(readFileSync(configFile, 'utf8')),
    model: { provider: 'anthropic' },
    timing: { settle_seconds: 0.3 },
  };
  const configure = (changes) => writeFiles(dir, { 'threadwork.yaml': stringify({ ...base, ...changes }) });
  configure(config);

  const [sandbox, model] = [await Sandbox.start(), await MessagesApi.start()];
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  const runtime = new RuntimeProcess(sandbox, configFile, {
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
  });
  let store;
  onTestFinished(async () => {
    await runtime.kill();
    sandbox.close();
    await store?.close();
    expect(model.rejections).toEqual([]);
  });
  if (start) await runtime.start();

  const world = {
    dir,
    sandbox,
    slack,
    model,
    runtime,
    configure,
    write: (more) => writeFiles(dir, more),

    /** Posts a message. Returns its thread, and its own timestamp. */
    say(conversation, author, text, options: Parameters<typeof slack.say>[3] = {}) {
      const ts = slack.say(conversation, author, text, options);
      return { conversation, thread: options.thread ?? ts, ts };
    },

    ask: (conversation, author, text, options = {}) =>
      world.say(conversation, author, `<@${BOT_USER}> ${text}`, options),

    replies: ({ conversation, thread }) => slack.posts(conversation, thread).map((post) => post.text),

    acknowledged: () => runtime.whileRunning(sandbox.until(() => sandbox.socket.unacknowledged.size === 0)),

    async work(thread) {
      store ??= await viewStore(join(dir, 'data'));
      return workRecord(store, thread);
    },

    /** The thread's Work once every event is acknowledged and nothing is pending, so that no more can be posted. */
    async atRest(thread) {
      await world.acknowledged();
      await expect.poll(async () => (await world.work(thread))?.state).toBe('idle');
      return (await world.work(thread))!;
    },

    /** Asks, waits for rest, and returns the thread with what was posted in it. */
    async exchange(conversation, author, text, options = {}) {
      const thread = world.ask(conversation, author, text, options);
      const work = await world.atRest(thread);
      return { ...thread, work, replies: world.replies(thread), reply: world.replies(thread).at(-1) };
    },

    async restart() {
      await runtime.kill();
      await runtime.start();
    },
  };
  return world;
}
