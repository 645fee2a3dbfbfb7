// What the operator is told when a command fails.
import { getSystemErrorMap } from 'node:util';
import { codeOf, ThreadworkError } from '../errors.js';
import { fitted, widthOf } from '../fitting.js';
import { printable } from '../text.js';

/** A complaint may repeat an argument, and a token is easily pasted in the wrong place. */
const TOKEN = /\b(xox[a-z]|xapp|sk(?=-[\w-]{20}))[-.][\w.-]{8,}/g;

const NO_RIGHT = 'Run it as the user who owns that, or choose another place.';
const NO_PATH = 'Check the path.';
const REMEDIES: Partial<Record<string, string>> = {
  EACCES: NO_RIGHT,
  EPERM: NO_RIGHT,
  EROFS: 'Choose a place that can be written.',
  ENOSPC: 'Free some space, and try again.',
  ENOENT: NO_PATH,
  ENOTDIR: NO_PATH,
  EISDIR: 'Name a file.',
  ENAMETOOLONG: NO_PATH,
  ELOOP: NO_PATH,
  EMFILE: 'Raise the limit with ulimit -n.',
};

export function complain(message: string): void {
  console.error(fitted(`threadwork: ${printable(message).replace(TOKEN, '$1-…')}`, widthOf(process.stderr)));
}

/** One line, unless `traced`. Only our own messages are repeated: a library's may quote a document or a token. */
export function describeFailure(error: unknown, traced: boolean): string {
  const line =
    error instanceof ThreadworkError
      ? error.message
      : (refusalBySystem(error) ??
        `Stopped by an unexpected error (${kindOf(error)}).${traced ? '' : ' To see where, run it again with THREADWORK_DEBUG=1.'}`);
  return [line, ...(traced ? traceOf(error) : [])].join('\n');
}

function refusalBySystem(error: unknown): string | undefined {
  if (!(error instanceof Error) || !('syscall' in error)) return undefined;
  const code = codeOf(error) ?? '';
  const [, meaning] = [...getSystemErrorMap().values()].find(([name]) => name === code) ?? [];
  if (meaning === undefined) return undefined;
  const what =
    'path' in error ? `${String(error.path)} cannot be used` : `The system's ${String(error.syscall)} failed`;
  return `${what}: ${meaning} (${code}). ${REMEDIES[code] ?? ''}`.trimEnd();
}

function kindOf(error: unknown): string {
  if (!(error instanceof Error)) return typeof error;
  return [error.name, codeOf(error)].filter((word) => /^\w{1,48}$/.test(word ?? '')).join(' ');
}

function traceOf(error: unknown, depth = 0): string[] {
  if (!(error instanceof Error) || depth > 4) return [];
  const { stack = '', message, cause } = error;
  // If the message was changed after the stack was taken, there is no telling where the old one ends.
  const frames = stack.includes(message) ? stack.slice(stack.indexOf(message) + message.length).split('\n') : [];
  return [
    ...frames.filter((frame) => /^ {4}at .*:\d+:\d+\)?$/.test(frame)),
    ...(cause === undefined ? [] : [`  caused by ${kindOf(cause)}`, ...traceOf(cause, depth + 1)]),
  ];
}
