import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { closedLoop, interleaved, median, quantile, rate, scaled, shown, type Measure } from '../stage/figures.js';
import { scratch, THREADS } from '../stage/folder.js';
import { pathOf } from '../stage/program.js';
import { Team } from '../stage/team.js';
import { record } from './calls.js';

const [ROUNDS, WARM_UPS, FOLLOW_UPS] = [9, 2, 10];
const MOST_ACK_MS = 250;
/** The share by which two programs' counts of one call may differ, since a status may come just after a round. */
const SAME_CALLS = 0.02;

export const sockets: Measure = {
  method:
    `\`threadwork start\` and a Bolt bot with no storage each get a sandbox Slack and an instant model on loopback. A ` +
    `round opens ${THREADS} threads, and then times ${FOLLOW_UPS} follow-ups in each, every one asked as soon as the last ` +
    `is answered. The bot replays Threadwork's model requests, and the run fails unless both make the same calls. ` +
    `${ROUNDS} rounds, after ${WARM_UPS} to warm up.`,

  async run(scale) {
    const [threads, depth] = [scaled(THREADS, scale), scaled(FOLLOW_UPS, scale)];
    const teams = [await Team.start(), await Team.start(), await Team.start()];
    const threadwork = await teams[0].threadwork();
    await threadwork.logged('Caught up');
    const { turns, post } = await record(teams[0], depth + 1);
    const recording = join(scratch(), 'recording.json');
    writeFileSync(recording, JSON.stringify({ requests: turns.map(({ requests }) => requests), post }));
    const bot = pathOf('peers/plain-bot.mjs');
    const programs = [threadwork, await teams[1].run(bot, [recording]), await teams[2].run(bot, [recording, 'tuned'])];

    const contestants = teams.map((team) => () => round(team, threads, depth));
    await interleaved(scaled(WARM_UPS, scale), contestants);
    const [our, their, tuned] = await interleaved(scaled(ROUNDS, scale), contestants);
    await Promise.all(programs.map((program) => program.stop()));
    for (const team of teams) team.close();

    // A trial has too few calls for one late status not to matter.
    for (const bots of scale < 1 ? [] : [their, tuned])
      for (const [index, { calls }] of our.entries()) requireSame(calls, bots[index].calls);
    const speeds = (rounds: typeof our) => rounds.map(({ perSecond }) => perSecond);
    const ack = (rounds: typeof our) => median(rounds.map(({ ackMs }) => ackMs));
    return [
      rate('Turns a second over sockets, against a bot with no storage', speeds(our), speeds(their), 0.85),
      rate("The same, if that bot is given Threadwork's HTTP client", speeds(our), speeds(tuned)),
      {
        measure: 'Acknowledgement p99 under that load, the save included',
        result: `${shown(ack(our))} ms (worst round ${shown(Math.max(...our.map(({ ackMs }) => ackMs)))}; the bot ${shown(ack(their))})`,
        target: `under ${MOST_ACK_MS} ms`,
        met: ack(our) < MOST_ACK_MS,
      },
    ];
  },
};

async function round(team: Team, width: number, depth: number) {
  const threads = Array.from({ length: width }, () => team.thread());
  await Promise.all(threads.map((thread) => team.ask(thread)));
  team.takeCalls();
  team.ackMs.length = 0;
  const perSecond = await closedLoop(width, depth, (lane) => team.ask(threads[lane]));
  return { perSecond, ackMs: quantile(team.ackMs, 0.99), calls: team.takeCalls() };
}

function requireSame(ours: Map<string, number>, theirs: Map<string, number>): void {
  const slack = ours.get('model')! * SAME_CALLS;
  for (const method of new Set([...ours.keys(), ...theirs.keys()])) {
    const [our = 0, their = 0] = [ours.get(method), theirs.get(method)];
    if (Math.abs(our - their) > slack)
      throw new Error(`Threadwork called ${method} ${our} times, and the bot ${their}`);
  }
}
