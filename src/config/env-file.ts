import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse } from 'dotenv';
import { codeOf, ThreadworkError } from '../errors.js';
import type { Environment } from './environment.js';

export function envFileOf(configFile: string): string {
  return resolve(dirname(configFile), '.env');
}

/** Node 20's own `parseEnv` loses the variable that follows an indented comment or a line of spaces. */
export function variablesIn(bytes: Buffer): Record<string, string> {
  return parse(bytes);
}

/**
 * The `.env` beside a configuration, if there is one. A variable that is really set wins, unless it is empty: a service
 * manager passes on an unset variable as an empty one.
 */
export function environmentFor(configFile: string, real: Environment = process.env): Environment {
  const file = envFileOf(configFile);
  try {
    const saved = Object.entries(variablesIn(readFileSync(file)));
    return { ...real, ...Object.fromEntries(saved.filter(([name]) => !real[name]?.trim())) };
  } catch (error) {
    // A Python project may keep a folder of that name.
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) return real;
    throw new ThreadworkError('bad_config', `${file} cannot be read (${codeOf(error)}). It must belong to this user.`);
  }
}
