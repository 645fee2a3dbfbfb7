import { createInterface } from 'node:readline';
import { Gate } from '../access/gate.js';
import { PUBLIC } from '../access/labels.js';
import { labelsHeldBy } from '../access/policy.js';
import type { Passage } from '../actors/sources.js';
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { ThreadworkError } from '../errors.js';
import { print } from '../fitting.js';
import { createLog } from '../log.js';
import { Library } from '../sources/library.js';
import { waitingFor } from './waiting.js';

export interface SearchOptions {
  config: string;
  as: string;
  json?: boolean;
}

const RESULTS = 10;

export async function search(words: string[], options: SearchOptions): Promise<void> {
  const log = createLog();
  const config = openConfig(options.config, log);
  const { people } = config().policy;
  const person = people.find(({ name }) => name === options.as.toLowerCase());
  if (!person) {
    const known = people.map(({ name }) => name).join(', ');
    throw new ThreadworkError(
      'bad_usage',
      `--as names "${options.as}", who is not under people in ${options.config}. It lists: ${known}.`,
    );
  }
  // With no token, Slack cannot be asked: a bound person is taken for a full member, of no conversation.
  const { account } = person;
  if (account === undefined)
    log.warn(`${person.name} has no Slack ID in the configuration, and so reads only what is public`);
  const library = new Library({ config, clock: systemClock, log });
  if (words.length === 0 && process.stdin.isTTY) console.error('Type a query on each line. Ctrl-D ends.');

  for await (const query of words.length > 0
    ? [words.join(' ')]
    : createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const gate = new Gate(
      account === undefined ? [PUBLIC] : labelsHeldBy(config().policy, { account, standing: 'member' }),
    );
    const found = await waitingFor('Reading the sources', library.search(gate.clearance, query, RESULTS));
    const passages = gate.admitAll(found);
    if (options.json) console.log(JSON.stringify(passages.map((passage) => ({ ...passage, match: undefined }))));
    else print(passages.map(describe).join('\n') || 'No passage matches.');
  }
}

function describe({ source, heading, text }: Passage): string {
  return `${[source, heading].filter(Boolean).join(': ')}\n${text.replace(/^(?=.)/gm, '  ')}\n`;
}
