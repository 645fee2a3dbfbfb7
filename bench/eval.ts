// Measures search and routing on public data: npm run eval -- --help
import { Command, InvalidArgumentError, Option } from 'commander';
import { ThreadworkError } from '../src/errors.js';
import { fail } from './data.js';
import { reportRetrieval } from './retrieval.js';
import { reportRouting } from './routing.js';

function count(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(value);
}

const command = new Command('npm run eval --')
  .argument('[folder]', 'the QMSum meetings', '../shared/data/qmsum/product')
  .option('--irc <folder>', 'the IRC logs and their annotations', '../shared/data/irc')
  .addOption(new Option('--only <part>', 'measure one of the two').choices(['search', 'routing']))
  .option('--config <file>', "also measure routing accuracy, with this configuration's provider")
  .option('--limit <requests>', 'the most requests to make of that provider', count, 100)
  .parse();
const { only, ...routing } = command.opts<{ only?: string; irc: string; config?: string; limit: number }>();

try {
  if (only !== 'routing') reportRetrieval(String(command.processedArgs[0]));
  if (only !== 'search') await reportRouting(routing);
} catch (error) {
  if (error instanceof ThreadworkError) fail(error.message);
  throw error;
}
