import type { Environment } from '../config/environment.js';
import { VARIABLE, type Reach } from '../config/mcp-entry.js';
import { ThreadworkError } from '../errors.js';

/** A shorter value is no secret, and may be an ordinary word. */
const SECRET_CHARS = 8;

export function unsetVariables(reach: Reach, env: Environment): string[] {
  return variablesIn(reach).filter((name) => !env[name]?.trim());
}

/** Puts each variable's value in its place. Throws if one is not set. */
export function withValues(reach: Reach, env: Environment): Reach {
  const [unset] = unsetVariables(reach, env);
  if (unset) throw new ThreadworkError('bad_token', `${unset} is not set.`);
  const valueOf = (name: string) => env[name]?.trim() ?? '';
  const fill = (text: string) => text.replace(VARIABLE, (_, name: string) => valueOf(name));
  const fillAll = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, fill(text)]));
  if ('command' in reach) return { command: fill(reach.command), args: reach.args.map(fill), env: fillAll(reach.env) };
  const url = reach.url.replace(VARIABLE, (_, name: string) => encodeURIComponent(valueOf(name)));
  return { url, headers: fillAll(reach.headers) };
}

/** An error may quote the credential that it rejects. */
export function withoutValues(text: string, reach: Reach, env: Environment): string {
  return variablesIn(reach).reduce((rest, name) => {
    const value = env[name]?.trim() ?? '';
    return value.length < SECRET_CHARS ? rest : rest.replaceAll(value, () => `\${${name}}`);
  }, text);
}

function variablesIn(reach: Reach): string[] {
  return [...new Set(Array.from(JSON.stringify(reach).matchAll(VARIABLE), ([, name = '']) => name))];
}
