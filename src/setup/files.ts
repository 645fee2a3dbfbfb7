import { randomUUID } from 'node:crypto';
import { chownSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { variablesIn } from '../config/env-file.js';
import { configSchemaText, SCHEMA_FILE } from '../config/json-schema.js';
import { parseConfig } from '../config/parse.js';
import { codeOf, ThreadworkError } from '../errors.js';
import { CONFIG_COMMENTS, INIT } from '../wording/init.js';
import { refuse } from './dialogue.js';
import { withVariables } from './env-lines.js';
import { pathFrom, realPath, type Place } from './place.js';

export interface Written {
  kind: 'ignore' | 'schema' | 'earlier' | 'env' | 'config';
  path: string;
  content: string | Buffer;
  mode?: number;
}

const PRIVATE = 0o600;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** The only step that changes the disk. */
export function writeSetup(place: Place, config: string, variables: Readonly<Record<string, string>>): Written[] {
  const { folder, configFile } = place;
  parseConfig(configFile, config);
  if (!place.isTaken && existsSync(configFile)) refuse(INIT.exists(configFile));
  // With a listener, a signal waits until this synchronous step is over.
  const wait = () => {};
  for (const signal of SIGNALS) process.on(signal, wait);
  try {
    // Git ignores the tokens before they exist, and a configuration appears only once all that it needs is there.
    const files: Written[] = [
      ...ignoreFile(place),
      { kind: 'schema', path: join(folder, SCHEMA_FILE), content: configSchemaText() },
      ...earlierConfig(configFile),
      envFile(place.envFile, variables),
      { kind: 'config', path: configFile, content: config },
    ];
    mkdirSync(folder, { recursive: true });
    writeTogether(files);
    return files;
  } catch (error) {
    if (error instanceof ThreadworkError || !codeOf(error)) throw error;
    return refuse(INIT.cannotWrite(folder, codeOf(error)));
  } finally {
    for (const signal of SIGNALS) process.off(signal, wait);
  }
}

/** All are written aside before any takes its place, so a full disk changes nothing. A link stays a link. */
function writeTogether(files: readonly Written[]): void {
  const staged = files.map((file) => {
    const target = realPath(file.path);
    return { ...file, target, aside: join(dirname(target), `.threadwork-${randomUUID()}`) };
  });
  try {
    for (const { target, aside, content, mode } of staged) {
      const before = statSync(target, { throwIfNoEntry: false });
      if (before?.isDirectory()) refuse(INIT.isAFolder(target));
      writeFileSync(aside, content, { flag: 'wx', mode: mode ?? before?.mode, flush: true });
      // After `sudo threadwork init`, the user who runs the assistant must still be able to read the tokens.
      if (before && process.getuid?.() === 0) chownSync(aside, before.uid, before.gid);
    }
    for (const { target, aside } of staged) renameSync(aside, target);
  } finally {
    for (const { aside } of staged) rmSync(aside, { force: true });
  }
}

function envFile(path: string, variables: Readonly<Record<string, string>>): Written {
  const before = bytesOf(path);
  const changed = withVariables(before, variables);
  // A quote that someone left open could swallow the new lines.
  if (!isDeepStrictEqual(variablesIn(changed), { ...variablesIn(before), ...variables })) refuse(INIT.envIsOdd(path));
  return { kind: 'env', path, content: changed, mode: PRIVATE };
}

function ignoreFile({ folder, dataDir, isInRepository }: Place): Written[] {
  if (!isInRepository) return [];
  const path = join(folder, '.gitignore');
  const before = bytesOf(path);
  const text = before.toString();
  const data = pathFrom(folder, dataDir);
  const wanted = ['/.env', ...(data.startsWith('./') ? [data.slice(1).replace(/[*?[\\]/g, '\\$&')] : [])];
  const missing = wanted.filter((pattern) => !text.split(/\r?\n/).includes(pattern));
  if (missing.length === 0) return [];
  const lines = [...(/(?:^|\n)$/.test(text) ? [] : ['']), `# ${CONFIG_COMMENTS.ignored}`, ...missing, ''];
  const added = Buffer.from(lines.join(text.includes('\r\n') ? '\r\n' : '\n'));
  return [{ kind: 'ignore', path, content: Buffer.concat([before, added]) }];
}

function earlierConfig(configFile: string): Written[] {
  if (!existsSync(configFile)) return [];
  let path = `${configFile}.bak`;
  for (let count = 2; existsSync(path); count += 1) path = `${configFile}.bak${count}`;
  return [{ kind: 'earlier', path, content: readFileSync(configFile), mode: statSync(configFile).mode }];
}

function bytesOf(path: string): Buffer {
  return existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
}
