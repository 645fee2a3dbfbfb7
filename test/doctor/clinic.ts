import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { CHECKS, LIVE_CHECKS } from '../../src/doctor/checks.js';
import { examine, type Result } from '../../src/doctor/examine.js';
import { addSampleTeam, PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { ManualClock, tempDir, writeFiles } from '../support/basics.js';
import { JevApi } from '../support/jev-api.js';
import { API_KEY, MessagesApi } from '../support/messages-api.js';

/** The sample team with nothing wrong, between stand-ins, for doctor to be run on in this process. */
export async function clinic() {
  const dir = tempDir();
  cpSync('sample', dir, { recursive: true, filter: (path) => path !== join('sample', 'data') });
  const configFile = join(dir, 'threadwork.yaml');
  const config = { ...parse(readFileSync(configFile, 'utf8')), model: { provider: 'anthropic' } };
  const [sandbox, model, jev] = [await Sandbox.start(), await MessagesApi.start(), await JevApi.start()];
  onTestFinished(() => sandbox.close());
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  slack.leave(ROOMS.gala, PEOPLE.guest);
  for (const room of [ROOMS.general, ROOMS.finance])
    slack.say(room, PEOPLE.treasurer, 'A private reply', { thread: slack.say(room, PEOPLE.founder, 'Private words') });
  const env: Record<string, string | undefined> = {
    ...sandbox.env,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
    OPENAI_BASE_URL: model.url,
    TYPESAFE_API_KEY: API_KEY,
    TYPESAFE_BASE_URL: jev.url,
  };
  const clock = new ManualClock();
  let isWritten = false;
  const save = () => isWritten || writeFiles(dir, { 'threadwork.yaml': stringify(config) });

  return {
    dir,
    dataDir: join(dir, 'data'),
    configFile,
    config,
    env,
    sandbox,
    slack,
    model,
    jev,
    clock,
    save,
    write(files, mode = 0o600) {
      isWritten ||= 'threadwork.yaml' in files;
      writeFiles(dir, files);
      for (const name of Object.keys(files)) chmodSync(join(dir, name), mode);
    },
    refuse: (method, error, when?) =>
      sandbox.intercept(method, (call) => call.respond({ ok: false, error }), {
        times: Infinity,
        ...(when && { when }),
      }),
    /** Lets Slack act, and changes what it answers. */
    alter: (method, change) =>
      sandbox.intercept(method, (call) => call.respond(change(call.apply())), { times: Infinity }),
    async run({ live = false, ...options } = {}) {
      save();
      const results: Result[] = [];
      const checks = live ? [...CHECKS, ...LIVE_CHECKS] : CHECKS;
      for await (const result of examine(checks, { configFile, shell: env, clock, ...options })) results.push(result);
      return results;
    },
  };
}

/** Each finding as one line: `status check: what => fix`. */
export const linesOf = (results: Result[], ...statuses: string[]) =>
  results.flatMap(({ id, findings }) =>
    findings
      .filter(({ status }) => statuses.length === 0 || statuses.includes(status))
      .map(({ status, what, fix }) => `${status} ${id}: ${what}${fix ? ` => ${fix}` : ''}`),
  );

export const idsOf = (results: Result[], status: string) =>
  results.filter((result) => result.status === status).map(({ id }) => id);
