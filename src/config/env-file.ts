import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { codeOf, ThreadworkError } from '../errors.js';
import type { Environment } from './environment.js';

export function envFileOf(configFile: string): string {
  return resolve(dirname(configFile), '.env');
}

/** The `.env` beside a configuration, if there is one. A variable that is really set wins. */
export function environmentFor(configFile: string, real: Environment = process.env): Environment {
  const file = envFileOf(configFile);
  try {
    return { ...parseEnv(new TextDecoder().decode(readFileSync(file))), ...real };
  } catch (error) {
    // A Python project may keep a folder of that name.
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'EISDIR') return real;
    throw new ThreadworkError('bad_config', `${file} cannot be read (${codeOf(error)}). It must belong to this user.`);
  }
}
