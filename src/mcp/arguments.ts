// A write's arguments as text. The approver reads this text, and what is sent is parsed from it.
import { z } from 'zod';
import { digest } from '../text.js';

/** Counted as shown, escapes included. More would not fit on a card, and none of it may be cut. */
export const ARGUMENT_CHARS = 2000;

export const Arguments = z.record(z.string(), z.unknown());
export type Arguments = z.infer<typeof Arguments>;

/** What shows as nothing or as a blank, turns the text round, or would end the card's code block. */
const MISLEADING = /(?![ \n])[`\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC\u{1D159}]/gu;

/** JSON that hides nothing. Such characters can stand only inside its strings, where an escape means the same. */
export function shown(input: Arguments): string {
  return JSON.stringify(input, undefined, 2).replace(MISLEADING, (found) => found.split('').map(escaped).join(''));
}

export function argumentsIn(json: string): Arguments | undefined {
  try {
    return Arguments.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** The same for the same arguments, in whatever order their keys were written. */
export function fingerprint(input: Arguments): string {
  return digest(JSON.stringify(input, (_, value: unknown) => withKeysSorted(value)));
}

function withKeysSorted(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

function escaped(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
