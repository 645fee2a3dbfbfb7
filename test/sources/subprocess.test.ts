import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Subprocess } from '../../src/sources/subprocess.js';

const JOB = { type: 'convert', name: 'a.txt', content: new Uint8Array([97]) };

test('a request that cannot be sent is refused, and the next is answered', async () => {
  const subprocess = new Subprocess({ module: 'reader-process' });
  onTestFinished(() => subprocess.stop());
  await expect(subprocess.ask(() => {})).rejects.toThrow('could not be asked');
  expect(await subprocess.ask(JOB)).toMatchObject({ markdown: 'a' });
});

test('with no file left to open, a request is refused and its caller lives on', async () => {
  const script = `
    import { openSync } from 'node:fs';
    import { Subprocess } from './dist/sources/subprocess.js';
    const { stdout } = process;
    try { for (;;) openSync('/dev/null'); } catch {}
    await new Subprocess({ module: 'reader-process' }).ask({}).catch(({ code }) => stdout.write(code));`;
  const limited = 'ulimit -n 512 && exec "$0" --input-type=module -e "$1"';
  const { stdout } = await promisify(execFile)('sh', ['-c', limited, process.execPath, script]);
  expect(stdout).toBe('EMFILE');
});
