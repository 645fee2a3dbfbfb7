import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Ajv } from 'ajv';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { BIN } from '../../src/sandbox/runtime-process.js';
import { addSampleTeam, PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_USER } from '../../src/sandbox/workspace.js';
import { tempDir } from '../support/basics.js';
import { API_KEY, MessagesApi } from '../support/messages-api.js';

test('from an empty folder: init, then doctor and start with only the .env, then a first answer', async () => {
  const [sandbox, model] = [await Sandbox.start(), await MessagesApi.start()];
  onTestFinished(() => sandbox.close());
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  const cwd = tempDir();
  const docs = tempDir({
    'hall.md':
      '# Hall\n\nThe hall costs 4,000.\n\n<!-- audience: finance -->\nThe hall would take 3,200.\n<!-- /audience -->',
    'rota.csv': 'Day,Person\nMonday,Sample',
    'logo.png': 'not text',
    'broken.md': '<!-- /audience -->',
  });
  const threadwork = (args, env = {}) => promisify(execFile)(process.execPath, [BIN, ...args], { cwd, env });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');

  const env = { ...sandbox.env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: model.url };
  const flags = ['--owner', 'Fran Founder', '--provider', 'anthropic', '--label', `finance=${PEOPLE.founder}`];
  await expect(threadwork(['init', ...flags, '--source', docs], env)).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/needs:\n +--audience/),
  });
  const { stdout, stderr } = await threadwork(['init', ...flags, '--source', docs, '--audience', 'team'], env);

  expect(stdout).toMatch(/Read 2 files.*\n.*hall\.md \(some or all needs finance\)\n.*rota\.csv\n/);
  expect(stderr).toMatch(/logo\.png is skipped: it is not a document\n.*broken\.md:1 is withheld/);
  expect(stderr).toContain('laptop that sleeps');
  expect(stdout).toMatch(/\/invite @JR.*threadwork doctor.*threadwork start/s);
  for (const secret of [env.ANTHROPIC_API_KEY, 'xoxb-', 'xapp-', '3,200'])
    expect(stdout + stderr + read('threadwork.yaml')).not.toContain(secret);
  expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600);
  const schema = JSON.parse(read(/^# yaml-language-server: \$schema=(.+)/.exec(read('threadwork.yaml'))![1]));
  expect(new Ajv({ strict: false, logger: false }).validate(schema, parse(read('threadwork.yaml')))).toBe(true);
  // Nothing below may start unless it will find the stand-ins.
  expect(read('.env')).toContain(`SLACK_API_URL=${sandbox.env.SLACK_API_URL}\n`);
  expect(read('.env')).toContain(`ANTHROPIC_BASE_URL=${model.url}\n`);

  await expect(threadwork(['doctor'])).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAILED.*broken\.md/),
  });
  rmSync(join(docs, 'broken.md'));
  expect((await threadwork(['doctor'])).stdout).toMatch(/Socket +ok.*Model +ok/s);

  const runtime = spawn(process.execPath, [BIN, 'start'], { cwd, env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  runtime.stderr.on('data', (text) => (log += text));
  const exited = once(runtime, 'close');
  onTestFinished(async () => {
    runtime.kill('SIGKILL');
    await exited;
  });
  const until = (look) => Promise.race([sandbox.until(look), exited.then(() => Promise.reject(new Error(log)))]);
  await until(() => sandbox.socket.connections > 0);

  const thread = slack.say(ROOMS.general, PEOPLE.founder, `<@${BOT_USER}> What does the hall cost?`);
  await until(() => slack.posts(ROOMS.general, thread).length > 0);
  const [answer] = slack.posts(ROOMS.general, thread);
  expect(answer!.text).toContain('4,000');
  expect(answer!.text).not.toContain('3,200');

  const other = slack.say(ROOMS.general, PEOPLE.crew, `<@${BOT_USER}> What does the hall cost?`);
  await until(() => slack.posts(ROOMS.general, other).length > 0);
  expect(slack.posts(ROOMS.general, other)[0]!.text).toContain('on trial');
});
