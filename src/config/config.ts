import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { OWNER, TEAM } from '../access/labels.js';
import { withoutGrants, type Person, type Policy } from '../access/policy.js';
import type { ListEntry } from '../actors/lists.js';
import type { Caps } from '../actors/spend/caps.js';
import type { Pace } from '../actors/turn/progress.js';
import { codeOf, ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import type { Folder } from '../sources/folders.js';
import { listOf } from './list-entry.js';
import { parseConfig } from './parse.js';
import { ANYONE } from './running-entries.js';
import type { ConfigFile } from './schema.js';
import { folderOf } from './source-entry.js';

export interface Config {
  name: string;
  dataDir: string;
  policy: Policy;
  folders: Folder[];
  lists: ListEntry[];
  mcp: ConfigFile['mcp'];
  model: ConfigFile['model'];
  digest: ConfigFile['digest'];
  repairs: ConfigFile['repairs'];
  memory: ConfigFile['memory'];
  personal: ConfigFile['personal'];
  caps: Caps;
  health: ConfigFile['health'];
  retention: ConfigFile['retention'];
  concurrentTurns: number;
  concurrentGoals: number;
  pace: Pace;
  settleMs: number;
  watchEveryMs: number;
  /** How long a trouble lasts before the owner is told, and how long a step is retried before it counts as stuck. */
  patience: { alertMs: number; stuckMs: number };
  /** Set while the file cannot be loaded. The error may quote a value, so only its line is kept. */
  broken?: { line?: number };
}

export function patienceOf(alertSeconds = 60): Config['patience'] {
  return { alertMs: alertSeconds * 1000, stuckMs: alertSeconds * 2000 };
}

/**
 * Reads the configuration, or throws. The function that it returns gives the configuration as the file is at that
 * moment, and never throws: while the file is broken, it gives the last good one with every grant taken away.
 */
export function openConfig(file: string, log: Log): () => Config {
  let text: string | undefined = read(file);
  let current = configOf(file, text, { requireSources: true });
  return () => {
    let latest: string | undefined;
    try {
      latest = read(file);
      if (latest === text) return current;
      current = configOf(file, latest, { requireSources: false });
      log.info('The configuration was reloaded');
    } catch (error) {
      if (latest === text) return current;
      current = { ...current, mcp: {}, policy: withoutGrants(current.policy), broken: { line: lineOf(file, error) } };
      log.error(
        { error },
        'The configuration is broken. Until it is mended, answers wait wherever restricted material could be read',
      );
    }
    text = latest;
    return current;
  };
}

/**
 * A turn asks for the configuration dozens of times, so calls with no `await` between them share a read of the file.
 * It is kept no longer, since a check must see every edit that was made before it began.
 */
export function oncePerTick(config: () => Config): () => Config {
  let latest: Config | undefined;
  return () => {
    if (!latest) queueMicrotask(() => (latest = undefined));
    return (latest ??= config());
  };
}

/** The configuration as a running process would reload it, whether or not its sources exist. */
export function reloadedConfig(file: string): Config {
  return configOf(file, read(file), { requireSources: false });
}

/** Where the data is, as far as a configuration that cannot be loaded still says. */
export function dataDirOfBroken(file: string): string {
  const [line = ''] = /^["']?data_dir["']?\s*:.*/m.exec(read(file)) ?? [];
  const written: unknown = parseDocument(line).get('data_dir');
  return resolve(dirname(resolve(file)), typeof written === 'string' ? written : 'data');
}

function lineOf(file: string, error: unknown): number | undefined {
  const place = error instanceof ThreadworkError ? /^:(\d+):/.exec(error.message.slice(file.length)) : null;
  return place ? Number(place[1]) : undefined;
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    throw new ThreadworkError(
      'bad_config',
      `${file} cannot be read (${codeOf(error)}). ${codeOf(error) === 'ENOENT' ? 'Run threadwork init, or name' : 'Name'} your configuration with --config.`,
    );
  }
}

function configOf(file: string, text: string, { requireSources }: { requireSources: boolean }): Config {
  const { values, errorAt } = parseConfig(file, text);
  const base = dirname(resolve(file));
  const folders = values.sources.map((entry) => folderOf(base, entry));
  for (const [index, { path }] of folders.entries())
    if (requireSources && !existsSync(path)) throw errorAt(['sources', index, 'path'], `does not exist: ${path}`);
  return {
    name: values.name,
    dataDir: resolve(base, values.data_dir),
    policy: policyOf(values),
    folders,
    lists: values.lists.map((list) => ({
      ...listOf(list),
      ...(list.id === values.repairs.list && { isForRepairs: true }),
    })),
    mcp: values.mcp,
    model: values.model,
    digest: values.digest,
    repairs: values.repairs,
    memory: values.memory,
    personal: values.personal,
    caps: capsOf(values),
    health: values.health,
    retention: values.retention,
    concurrentTurns: values.limits.concurrent_turns,
    concurrentGoals: values.limits.concurrent_goals,
    pace: {
      amendMs: values.timing.amend_seconds * 1000,
      stillWorkingMs: values.timing.still_working_seconds * 1000,
      leastMs: values.timing.turn_least_seconds * 1000,
      stallMs: values.timing.turn_stall_seconds * 1000,
      mostMs: values.timing.turn_most_seconds * 1000,
    },
    settleMs: values.timing.settle_seconds * 1000,
    watchEveryMs: values.timing.watch_seconds * 1000,
    patience: patienceOf(values.health.alert_seconds),
  };
}

function capsOf({ caps, people }: ConfigFile): Caps {
  const own = Object.entries(caps.people).flatMap(([name, cap]) => {
    const account = people[name]?.slack;
    return account ? [[account, cap] as const] : [];
  });
  return { daily: caps.daily, perPerson: caps.per_person, people: new Map(own) };
}

function policyOf({ people, owner, labels, bank_details, trusted_apps, direct_messages, trial }: ConfigFile): Policy {
  const person = (name: string): Person => ({ name, account: people[name]?.slack, team: people[name]?.team ?? false });
  const { allow = [owner], forum } = direct_messages;
  return {
    people: Object.keys(people).map(person),
    owner: person(owner),
    keepers: new Map(
      Object.entries({ ...labels, [OWNER]: [owner] }).map(([label, names]) => [label, names.map(person)]),
    ),
    bankDetails: bank_details,
    trustedApps: trusted_apps,
    directMessages: { allow: allow === TEAM ? TEAM : allow.map(person), forum },
    trial: trial && { ...trial, people: trial.people === ANYONE ? undefined : trial.people.map(person) },
  };
}
