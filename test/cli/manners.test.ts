import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeFailure } from '../../src/cli/failure.js';
import { nodeProblem } from '../../src/cli/own-package.js';
import { buildProgram, pathOf, withDescendants } from '../../src/cli/program.js';
import { waitingFor } from '../../src/cli/waiting.js';
import { BIN } from '../../src/sandbox/runtime-process.js';
import { tempDir } from '../support/basics.js';
import { threadwork } from '../support/command.js';

const commands = withDescendants(buildProgram()).map((command) => [pathOf(command), command] as const);

/** The command that a shell's line would reach, in a program whose actions do nothing. Throws if it does not parse. */
function reachedBy(line: string) {
  const words = line.slice(line.search(/\bthreadwork(?= |$)/)).match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];
  const end = words.findIndex((word) => /^(?:[#<>|&;]|2>)/.test(word));
  const args = words.slice(1, end < 0 ? undefined : end).map((word) => word.replace(/(["'])(.*?)\1/g, '$2'));
  const program = buildProgram();
  let reached = '';
  for (const command of withDescendants(program)) {
    command.exitOverride().configureOutput({ outputError() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => void (reached = pathOf(command)));
  }
  program.parse(args, { from: 'user' });
  return reached;
}

test.each(commands)('%s has a description, and examples that parse', (path, command) => {
  let help = '';
  command.configureOutput({ writeOut: (part) => (help += part) }).outputHelp();
  const described = [
    command.description(),
    ...[...command.options, ...command.registeredArguments].map((one) => one.description),
  ];
  expect(described).not.toContain('');
  const [, block = ''] = /^Examples?:\n(.*)/ms.exec(help) ?? [];
  const examples = block.replaceAll('\\\n', ' ').match(/^ {2}(?!\s*#)(?:.* )?threadwork(?: .*)?$/gm) ?? [];
  expect(examples.map((example) => `${reachedBy(example)} `.startsWith(`${path} `))).toContain(true);
});

test.each(['threadwork search hall', 'threadwork access --in #finance', 'threadwork chart --format png'])(
  'an example such as `%s` would not pass',
  (line) => expect(() => reachedBy(line)).toThrow(/required|missing|invalid/),
);

test('--version is the package’s, and a mistake points to the help without repeating a token', async () => {
  expect((await threadwork(['--version'])).out).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
  expect(await threadwork(['memory', 'check', '--token=xoxb-1234-abcdefgh'])).toEqual({
    status: 1,
    out: '',
    err: "threadwork: unknown option '--token=xoxb-…'\nSee: threadwork memory check --help\n",
  });
});

test('an old Node is told what is needed', () => {
  const versions = ['16.20.2', '18.20.8', '20.9.0', '20.18.3', '20.19.0', '21.7.3', '22.0.0', '24.16.0', '100.0.0'];
  expect(versions.filter((version) => !nodeProblem(version))).toEqual(['20.19.0', '22.0.0', '24.16.0', '100.0.0']);
  expect(nodeProblem('18.20.8')).toMatch(/This is Node 18\.20\.8.*20\.19 or later/);
});

test('an unexpected error quotes nothing, even when it is traced', () => {
  const cause = Object.assign(new Error('secret'), { code: 'a secret code' });
  const error = new SyntaxError('secret\n    at secret (/secret.js:1:1)', { cause });
  expect(describeFailure(error, false)).toMatch(
    /^Stopped by an unexpected error \(SyntaxError\)\..*THREADWORK_DEBUG=1\.$/,
  );
  expect(describeFailure(error, true)).toMatch(/at .*manners\.test\.ts.*caused by Error\n/s);
  for (const thrown of [error, 'secret', { secret: 1 }]) expect(describeFailure(thrown, true)).not.toContain('secret');
});

test.each([
  ['in a command', 'throw new RangeError("secret")'],
  ['in a timer', 'setImmediate(() => { throw new RangeError("secret"); })'],
  ['in a promise that nobody awaits', 'Promise.reject(new RangeError("secret"))'],
])('an error %s is one line', async (_, fault) => {
  const file = join(tempDir({ 'fault.mjs': `console.log = () => { ${fault} };` }), 'fault.mjs');
  expect(await threadwork(['chart'], { env: { NODE_OPTIONS: `--import=${pathToFileURL(file).href}` } })).toMatchObject({
    status: 1,
    err: expect.stringMatching(/^threadwork: Stopped by an unexpected error \(RangeError\)[^\n]*\n$/),
  });
});

test('a path that the system refuses is named, with what to do', async () => {
  const dir = tempDir({ file: '' });
  const { status, err } = await threadwork(['demo', '--ask', 'hi'], { env: { TMPDIR: join(dir, 'file') } });
  expect([status, err]).toEqual([
    1,
    expect.stringMatching(/^threadwork: .*file.*not a directory.*Check the path\.\n$/),
  ]);
  expect((await threadwork(['access', '--config', dir])).err).toContain(
    `must be a file, such as ${join(dir, 'threadwork.yaml')}`,
  );
});

test('output that cannot be written is a failure', async () => {
  const readOnly = openSync(join(tempDir({ out: '' }), 'out'), 'r');
  onTestFinished(() => closeSync(readOnly));
  const child = spawn(process.execPath, [BIN, 'chart'], { stdio: ['ignore', readOnly, 'pipe'] });
  expect(await Promise.all([text(child.stderr!), once(child, 'close')])).toEqual([
    expect.stringMatching(/^threadwork: The system's write failed: .*\(EBADF\)\.\n$/),
    [1, null],
  ]);
});

test('a demo whose reader leaves ends quietly, and leaves nothing behind', async () => {
  const dir = tempDir();
  const child = spawn(process.execPath, [BIN, 'demo', '--tour'], { env: { TMPDIR: dir } });
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [141, null]]);
  expect(readdirSync(dir)).toEqual([]);
});

test('a long step shows on a terminal and is then wiped; a short one, or one in a pipe, shows nothing', async () => {
  vi.useFakeTimers().stubEnv('TERM', 'xterm');
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const shown = async (isTTY, ms) => {
    const written: unknown[] = [];
    const terminal = { isTTY, write: (part) => written.push(part) > 0 };
    const waited = waitingFor('Reading', new Promise((resolve) => setTimeout(resolve, ms)), terminal);
    await Promise.all([waited, vi.advanceTimersByTimeAsync(10_000)]);
    return written;
  };
  expect(await shown(true, 2500)).toEqual(['Reading… 1 s\x1b[K\r', 'Reading… 2 s\x1b[K\r', '\x1b[K']);
  expect([await shown(true, 500), await shown(false, 2500)]).toEqual([[], []]);
});

test('a configuration in the home folder is found, though no shell has expanded its ~', async () => {
  const { out } = await threadwork(['search', '--config=~/threadwork.yaml', '--as', 'founder', 'sound check'], {
    env: { HOME: join(process.cwd(), 'sample') },
  });
  expect(out).toContain('16:00');
});
