// Packs a copy of this checkout, installs the tarball in an empty folder, and has its demo answer on each Node.
// It needs `npm ci` to have been run, and uses the registry that npm is configured with.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const OTHER_NODES = ['22', '24'];
/** What a checkout that has been worked in may hold. None of it may be packed. */
const LITTER = [
  'dist/removed.js',
  'sample/data/store.mdb',
  'sample/.env',
  'examples/.env.local',
  '.env',
  'threadwork.yaml',
  'data/store.mdb',
];

function run(command, args, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    encoding: 'utf8',
    timeout: 600_000,
    ...options,
  });
  assert.equal(status, 0, `${command} ${args.join(' ')} failed.\n${error?.message ?? stdout + stderr}`);
  return { stdout, stderr };
}

function pack(folder) {
  const tracked = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT }).stdout;
  for (const file of tracked.split('\0'))
    if (file && file !== 'node_modules' && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  for (const file of LITTER) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), 'litter');
  }
  const [{ filename, files, version }] = JSON.parse(run('npm', ['pack', '--json', '-s'], { cwd: folder }).stdout);
  return { tarball: join(folder, filename), files: files.map(({ path }) => path), version };
}

function checkContents(files, installed) {
  const unwanted = files.filter((file) => LITTER.includes(file) || /^(?:test|src|bench|scripts)\/|\.test\./.test(file));
  assert.deepEqual(unwanted, [], 'The tarball holds files that it should not.');
  const textOf = (file) => readFileSync(join(installed, file), 'utf8');
  const linked = files
    .filter((file) => /^(?:docs\/.*|[A-Z]+)\.md$/.test(file))
    .flatMap((file) =>
      [...textOf(file).matchAll(/\]\(([\w./-]+\.(?:md|png|svg))[#)]/g)].map(([, to]) => posix.join(dirname(file), to)),
    );
  // A message may send its reader to a page of the manual. It may also name a document of the sample team.
  const named = files
    .filter((file) => /^dist\/.*\.js$/.test(file))
    .flatMap((file) => textOf(file).match(/\bdocs\/[\w-]+\.md/g) ?? [])
    .filter((page) => existsSync(join(ROOT, page)));
  const needed = new Set([...linked, ...named, 'dist/console/web/index.html', 'dist/index.d.ts', 'LICENSE']);
  const missing = [...needed].filter((file) => !files.includes(file));
  assert.deepEqual(missing, [], 'The tarball lacks files that it points to.');
}

/** Through the installed command, with nothing of this environment but the Node under test. */
function checkOn(nodeFolder, folder, version) {
  const options = { cwd: folder, env: { PATH: [nodeFolder, '/usr/bin', '/bin'].join(delimiter) } };
  const quietly = (command, ...args) => {
    const { stdout, stderr } = run(command, args, options);
    assert.equal(stderr, '', `${args.join(' ')} warned.`);
    return stdout.trim();
  };
  const threadwork = join(folder, 'node_modules/.bin/threadwork');
  assert.equal(quietly(threadwork, '--version'), version);
  assert.match(quietly(threadwork, 'demo', '--ask', 'What is the price of the hall?'), /4,000.*docs\/venue\.md/s);
  quietly('node', '--input-type=module', '-e', 'await import("threadwork"); await import("threadwork/testing");');
  const node = quietly('node', '--version');
  console.log(`The installed demo answers on Node ${node}.`);
  return node;
}

/** Its `bin` folder, or nothing if this machine has no way to get it. */
function otherNode(major, prefix) {
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', `nodejs=${major}`];
  const { status, error } = spawnSync('micromamba', args, { timeout: 180_000 });
  if (status === 0) return join(prefix, 'bin');
  const why = error?.code === 'ENOENT' ? 'micromamba is not installed' : 'micromamba could not get it';
  console.log(`SKIPPED Node ${major}: ${why}.`);
  return undefined;
}

const scratch = mkdtempSync(join(tmpdir(), 'threadwork-package-'));
try {
  const { tarball, files, version } = pack(join(scratch, 'checkout'));
  const folder = join(scratch, 'empty');
  mkdirSync(folder);
  run('npm', ['install', '--prefix', folder, '--prefer-offline', '--no-audit', '--no-fund', tarball], { cwd: folder });
  checkContents(files, join(folder, 'node_modules/threadwork'));
  console.log(`The tarball holds ${files.length} files, and installs.`);

  checkOn(dirname(process.execPath), folder, version);
  for (const major of OTHER_NODES.filter((other) => !process.version.startsWith(`v${other}.`))) {
    const bin = otherNode(major, join(scratch, `node${major}`));
    if (bin) assert.match(checkOn(bin, folder, version), new RegExp(`^v${major}\\.`));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
