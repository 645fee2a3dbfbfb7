// What durability costs: npm run bench -- --help
import { arch, availableParallelism, cpus, platform, totalmem } from 'node:os';
import { Argument, Command } from 'commander';
import { calls } from './speed/calls.js';
import { core } from './speed/core.js';
import { heap } from './speed/heap.js';
import { idle } from './speed/idle.js';
import { longThread } from './speed/long-thread.js';
import { sockets } from './speed/sockets.js';
import { shown, type Row } from './stage/figures.js';

const MEASURES = { sockets, core, idle, thread: longThread, heap, calls };
const TRIAL_SCALE = 0.01;

const command = new Command('npm run bench --')
  .addArgument(new Argument('[measure...]', 'by default all of them').choices(Object.keys(MEASURES)))
  .option('--trial', 'do a hundredth of the work, to see that it runs, and print no figures')
  .addHelpText('after', '\nWith PROFILE=folder, each measured process leaves a CPU profile there.')
  .parse();
const { trial } = command.opts<{ trial?: boolean }>();
const chosen = Object.entries(MEASURES).filter(([name]) => command.args.length === 0 || command.args.includes(name));

const rows: Row[] = [];
for (const [name, measure] of chosen) {
  console.error(`Running ${name}`);
  rows.push(...(await measure.run(trial ? TRIAL_SCALE : 1)));
}
console.log(trial ? `It runs, and would print ${rows.length} rows.` : report());

function report(): string {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${shown(totalmem() / 2 ** 30)} GB`;
  const verdict = ({ target, met }: Row) => (target ? `${target}: ${met ? 'met' : 'MISSED'}` : '');
  const table = [['Measure', 'Result', 'Target'], [], ...rows.map((row) => [row.measure, row.result, verdict(row)])];
  const widths = [0, 1, 2].map((column) => Math.max(...table.map((cells) => cells[column]?.length ?? 0)));
  const line = (cells: string[]) => widths.map((width, column) => cells[column]?.padEnd(width) ?? '-'.repeat(width));
  return [
    table.map((cells) => `| ${line(cells).join(' | ')} |`).join('\n'),
    `${machine}, ${platform()} ${arch()}, Node ${process.versions.node}. Rounds are interleaved, and figures are medians.`,
    chosen.map(([name, { method }]) => `- \`${name}\`: ${method}`).join('\n'),
  ].join('\n\n');
}
