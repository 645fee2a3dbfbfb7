// Node 20's own parseEnv loses the variable that follows an indented comment, a line of spaces or a stray word.
import { isUtf8 } from 'node:buffer';

/** One assignment, to the end of its last line. A quoted value may span lines, and a comment follows a space. */
const ASSIGNMENT =
  /^[^\S\r\n]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[^\S\r\n]*=[^\S\r\n]*(?:(?:"((?:\\"|[^"])*)"|'([^']*)'|`([^`]*)`|[“‘](.*?)[”’])[^\S\r\n]*(?:#.*)?|(.*))$/gm;

/** With the encoding in which to save it again, so that lines that are not ours keep their bytes. */
export function decodeEnv(bytes: Buffer): { text: string; encoding: BufferEncoding } {
  // PowerShell's `>` writes UTF-16.
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : isUtf8(bytes) ? 'utf8' : 'latin1';
  return { text: bytes.toString(encoding), encoding };
}

/** Of two lines for one variable the later counts, as in a shell. Nothing is expanded. */
export function variablesIn(text: string): Record<string, string> {
  return Object.fromEntries(
    [...text.matchAll(ASSIGNMENT)].map(([, name = '', double, single, back, curly, bare = '']) => [
      name,
      double?.replaceAll('\\"', '"') ?? single ?? back ?? curly ?? bare.replace(/(?:^|\s)#.*/, '').trim(),
    ]),
  );
}

/** Sets variables where they stand, or at the end. Every other line is kept as it is. */
export function withVariables(text: string, values: Readonly<Record<string, string>>): string {
  const before = variablesIn(text);
  const changes = new Map(Object.entries(values).filter(([name, value]) => before[name] !== value));
  const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const kept = text.replace(ASSIGNMENT, (line, name: string) => {
    const value = changes.get(name);
    return value === undefined ? line : `${line.slice(0, line.indexOf('='))}=${quoted(value)}`;
  });
  const added = [...changes].filter(([name]) => !Object.hasOwn(before, name));
  if (added.length === 0) return kept;
  const lines = added.map(([name, value]) => `${name}=${quoted(value)}${newline}`);
  return kept + (/(?:^\uFEFF?|[\r\n])$/.test(kept) ? '' : newline) + lines.join('');
}

/** So that a shell or systemd reads the same value. */
function quoted(value: string): string {
  if (/^[\w.:/@+=,%-]*$/.test(value)) return value;
  return value.includes("'") ? `"${value.replaceAll('"', '\\"')}"` : `'${value}'`;
}
