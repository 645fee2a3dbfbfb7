import { ThreadworkError } from '../errors.js';

export interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
}

/** Turns what was typed into a value. If it throws a ThreadworkError, that is shown and the question stays. */
export type Accept<T> = (typed: string) => T | Promise<T>;

/** Each throws `Cancelled` at Ctrl-C. */
export interface Questions {
  text<T>(message: string, accept: Accept<T>, placeholder?: string): Promise<T>;
  /** What is typed is never shown. */
  secret<T>(message: string, accept: Accept<T>): Promise<T>;
  /** Enter alone takes the first. */
  choose<T>(message: string, choices: readonly Choice<T>[]): Promise<T>;
  search<T>(message: string, choices: readonly Choice<T>[]): Promise<T>;
  searchSeveral<T>(message: string, choices: readonly Choice<T>[], options?: { required: boolean }): Promise<T[]>;
  confirm(message: string, standard: boolean): Promise<boolean>;
}

export interface Dialogue {
  /** Absent when there is nobody to ask. */
  ask?: Questions;
  say(text: string): void;
  warn(text: string): void;
  /** On a line of its own and unbroken, so that it can be clicked or copied. */
  link(url: string): void;
  /** Shows progress during a long step. */
  during<T>(label: string, work: (progress: (label: string) => void) => Promise<T>): Promise<T>;
}

export class Cancelled extends Error {}

export function refuse(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}

/** Names the flag in whatever is wrong with its value. */
export async function fromFlag<T>(flag: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof ThreadworkError) throw new ThreadworkError(error.code, `${flag}: ${error.message}`);
    throw error;
  }
}

/** Someone else's text on one line, with nothing that could drive a terminal, reorder it, or end a YAML comment. */
export function oneLine(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u200B\u2060\uFFFE\uFFFF]/gu, '')
    .trim();
}
