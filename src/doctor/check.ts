import type { Profile } from '../actors/channel.js';
import type { Clock } from '../clock.js';
import type { Config } from '../config/config.js';
import type { Environment } from '../config/environment.js';
import { ThreadworkError } from '../errors.js';
import type { Conversation } from '../slack/inquiry.js';
import type { LibraryFile } from '../sources/library-file.js';
import type { Litter } from './live/litter.js';
import type { Installation } from './slack/link.js';

/** Worst first. `unsettled` takes a person to settle, and a `note` is neither good nor bad. */
export const STATUSES = ['failed', 'warning', 'unsettled', 'skipped', 'ok', 'note'] as const;
export type Status = (typeof STATUSES)[number];

/** Neither may hold a token, or any text of a message or a document. */
export interface Advice {
  what: string;
  fix: string;
}

export interface Finding {
  status: Status;
  what: string;
  fix?: string;
}

export const failed = (advice: Advice): Finding => ({ status: 'failed', ...advice });
export const warning = (advice: Advice): Finding => ({ status: 'warning', ...advice });
export const unsettled = (advice: Advice): Finding => ({ status: 'unsettled', ...advice });
export const skipped = (what: string): Finding => ({ status: 'skipped', what });
export const ok = (what: string): Finding => ({ status: 'ok', what });
export const note = (what: string): Finding => ({ status: 'note', what });

/** What checks leave for later ones. */
export interface Facts {
  config: Config;
  env: Environment;
  files: readonly LibraryFile[];
  slack: Installation;
  joined: readonly Conversation[];
  /** By account, for everyone who is bound. */
  profiles: ReadonlyMap<string, Profile>;
  /** The owner's account, once it is known to be a person's, and in use. */
  owner: string;
  litter: Litter;
}

export interface Visit {
  configFile: string;
  /** The process's own variables, without the .env. */
  shell: Environment;
  clock: Clock;
  /** Aborts when this check is over, or has run out of time. */
  signal: AbortSignal;
  known: Partial<Facts>;
  /** If no earlier check established it, this one ends here, as skipped. */
  need: <Name extends keyof Facts>(name: Name) => Facts[Name];
}

export interface Check {
  /** Stable, for `--json`. */
  id: string;
  title: string;
  limitMs?: number;
  /** It runs even after an interruption. */
  tidiesUp?: boolean;
  /** One that finds nothing at all is about something that is switched off, and is left out of the report. */
  run: (visit: Visit) => AsyncIterable<Finding, void, void> | Iterable<Finding, void, void>;
}

/** Ends a check with this finding, from however deep in it. */
export class Verdict extends Error {
  constructor(readonly finding: Finding) {
    super(finding.what);
  }
}

/** The runtime's own test of a setting, whose error says what is wrong and then, mostly, what to do. */
export async function orFail<T>(read: () => T | Promise<T>, fix: (given?: string) => string): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof ThreadworkError)) throw error;
    const [what = '', ...rest] = error.message.split(/(?<=\.) (?=[A-Z])/);
    throw new Verdict(failed({ what, fix: fix(rest.join(' ') || undefined) }));
  }
}
