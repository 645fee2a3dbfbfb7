import { isatty } from 'node:tty';
import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { codeOf, ThreadworkError } from './errors.js';
import { readableLine } from './log-lines.js';

export type Log = Pick<Logger, 'info' | 'warn' | 'error'>;

export type LogFormat = 'json' | 'text';

/** Lines on standard error: text on a terminal, else JSON. Pass a caught value as `error`, so that it is stripped. */
export function createLog(level: keyof Log = 'info', format: LogFormat = isatty(2) ? 'text' : 'json'): Log {
  const inColour = isatty(2) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  // The log may be on the disk that has filled. Losing lines is better than losing the process.
  const output = destination({ fd: 2, sync: true, maxLength: 1024 * 1024 }).on('error', () => {});
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      serializers: { error: withoutText },
    },
    format === 'json' ? output : { write: (line) => output.write(readableLine(line, { inColour })) },
  );
}

/** A library's error may quote what it was given, so only its kind and its origin are kept. */
export function withoutText(error: unknown): object {
  if (error instanceof ThreadworkError) return { code: error.code, message: error.message };
  if (!(error instanceof Error)) return { name: typeof error };
  const frames = error.stack?.split('\n').slice(error.message.split('\n').length);
  return { name: error.name, code: codeOf(error), at: frames?.slice(0, 4).map((frame) => frame.trim()) };
}
