import { execFileSync } from 'node:child_process';
import { interleaved, rate, scaled, type Measure } from '../stage/figures.js';
import { scratch, THREADS } from '../stage/folder.js';
import { pathOf, Program } from '../stage/program.js';

const [ROUNDS, WARM_UPS, TURNS] = [9, 2, 10];

export const core: Measure = {
  method:
    'The supervisor, the Work chart and the store, with jobs that only leave their rows. A turn is four synced commits ' +
    '(accepted, claimed, drafted, sent), each with its history and catalogue rows. LangGraph runs three empty nodes with ' +
    `\`durability: 'sync'\` and SQLite's \`synchronous = FULL\`. A round is ${TURNS} turns in each of ${THREADS} threads. ` +
    `${ROUNDS} rounds, after ${WARM_UPS} to warm up.`,

  async run(scale) {
    execFileSync('npm', ['install', '--no-save', '--no-audit', '--no-fund', '--loglevel=error'], {
      cwd: pathOf('peers'),
      stdio: ['ignore', 2, 2],
    });
    const programs = ['stage/bare-core.ts', 'peers/langgraph.mjs'].map(
      (file) => new Program(pathOf(file), [scratch()]),
    );
    await Promise.all(programs.map((program) => program.logged('Ready')));
    const size = { threads: scaled(THREADS, scale), depth: scaled(TURNS, scale) };
    const contestants = programs.map((program) => () => program.ask(size));
    await interleaved(scaled(WARM_UPS, scale), contestants);
    const [ours = [], theirs = []] = await interleaved(scaled(ROUNDS, scale), contestants);
    await Promise.all(programs.map((program) => program.stop()));
    return [rate('Turns a second of the core alone, against LangGraph with SQLite', ours, theirs, 5)];
  },
};
