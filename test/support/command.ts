import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { BIN } from '../../src/sandbox/runtime-process.js';

export function threadwork(args, { env = {}, stdin = '' } = {}) {
  return new Promise<{ status: unknown; out: string; err: string }>((resolve) => {
    const child = execFile(process.execPath, [BIN, ...args], { env }, (error, out, err) =>
      resolve({ status: error?.code ?? 0, out, err }),
    );
    child.stdin!.end(stdin);
  });
}

/** Runs a command that serves the console, and resolves once it has printed its link. */
export async function serving(args, env = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { env });
  const exited = once(child, 'close');
  const stop = async () => (child.kill(), (await exited)[0]);
  onTestFinished(stop);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  for await (const line of createInterface({ input: child.stdout })) {
    const [link, origin, token] = /(http:\S+)\/#token=(\S+)/.exec(line) ?? [];
    if (!link) continue;
    child.stdout.resume();
    const api = (path, body?) =>
      fetch(`${origin}/api/${path}`, {
        headers: { authorization: `Bearer ${token}` },
        ...(body && { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) }),
      });
    const json = async (path, body?) => Object(await (await api(path, body)).json());
    return { link, origin: origin!, token: token!, api, json, stop, log: () => log };
  }
  throw new Error(`No link was printed.\n${log}`);
}

/** `start --console` in a world that has not been started. */
export async function startWithConsole(world, flags: string[] = [], env = {}) {
  const served = await serving(['start', '--config', world.configFile, '--console', ...flags], {
    ...world.env,
    ...env,
  });
  await world.sandbox.until(() => world.sandbox.socket.connections > 0);
  return served;
}
