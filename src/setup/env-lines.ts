import { variablesIn } from '../config/env-file.js';

/** A `.env` with these variables at its end, in place of their earlier lines. Every other line keeps its bytes. */
export function withVariables(before: Buffer, values: Readonly<Record<string, string>>): Buffer {
  const known = variablesIn(before);
  const changes = Object.entries(values).filter(([name, value]) => known[name] !== value);
  if (changes.length === 0) return before;
  const text = before.toString('latin1');
  const isReplaced = (line: string) => changes.some(([name]) => name === /^\s*(?:export\s+)?(\w+)\s*=/.exec(line)?.[1]);
  const kept = text
    .split(/\r\n?|\n/)
    .filter((line, index, all) => !isReplaced(line) && (line || index < all.length - 1));
  const lines = [...kept, ...changes.map(([name, value]) => `${name}=${quoted(value)}`), ''];
  return Buffer.from(lines.join(/\r\n?|\n/.exec(text)?.[0] ?? '\n'), 'latin1');
}

/** So that a shell reads the same value. */
function quoted(value: string): string {
  return /^[\w.:/@+=,%-]*$/.test(value) ? value : `'${value}'`;
}
