import { systemClock } from '../../dist/clock.js';
import { closedLoop, interleaved, median, scaled, shown, within, type Measure } from '../stage/figures.js';
import { configuration } from '../stage/folder.js';
import { inProcess } from '../stage/in-process.js';
import { Team } from '../stage/team.js';

const [WORKS, CHANNELS, STARTS] = [100_000, 10, 7];
const DAY_MS = 86_400_000;
/** The sandbox does not have their messages. Catching up reads a newer thread again, and would take them for deleted. */
const NEWEST_DAYS = 8;
/** A Work is open to routing for 72 hours, so no new one here has a candidate, and filling the store is quick. */
const APART_MS = 4 * DAY_MS;
const AT_ONCE = 500;

const channelOf = (index: number) => `C0IDLE${String(index % CHANNELS).padStart(4, '0')}`;

export const idle: Measure = {
  method:
    `The real actors fill one store with ${shown(WORKS)} answered Works in ${CHANNELS} channels, none newer than ` +
    `${NEWEST_DAYS} days. \`threadwork start\` is run ${STARTS} times on that, and as often on a store with none. The time is ` +
    'from the spawn until it has caught up with Slack and answered a new question. The heap is read then, after a full collection.',

  async run(scale) {
    const configs = [await filled(scaled(WORKS / AT_ONCE, scale)), await filled(0)];
    const teams = [await Team.start(), await Team.start()];
    const starts = teams.map((team, index) => {
      for (let channel = 0; channel < CHANNELS; channel += 1) team.room(channelOf(channel));
      return () => start(team, configs[index]);
    });
    await interleaved(1, starts);
    const both = await interleaved(scaled(STARTS, scale), starts);
    for (const team of teams) team.close();
    const medians = (of: 'ms' | 'mb') => both.map((all) => median(all.map((one) => one[of])));
    return [
      within(1.5, `Start-up time with ${shown(WORKS)} idle Works, against none`, medians('ms'), 'ms'),
      within(1.5, 'Heap, likewise', medians('mb'), 'MB', 1),
    ];
  },
};

async function filled(batches: number): Promise<string> {
  const config = configuration();
  let now = Date.now() - NEWEST_DAYS * DAY_MS - batches * APART_MS;
  const { ask, store, stop } = await inProcess(config, { ...systemClock, now: () => now });
  for (let batch = 0; batch < batches; batch += 1) {
    now += APART_MS;
    await closedLoop(AT_ONCE, 1, (lane) => ask({ channel: channelOf(lane), asked: 0 }));
  }
  if (store.works.keys([]).length !== batches * AT_ONCE)
    throw new Error('The store does not have as many Works as were asked for');
  await store.commit(({ times }) => times.put(['caught_up'], Date.now()));
  await stop();
  return config;
}

async function start(team: Team, config: string) {
  const began = performance.now();
  const threadwork = await team.threadwork(config);
  await Promise.all([threadwork.logged('Caught up'), team.ask(team.thread(channelOf(0)))]);
  const ms = performance.now() - began;
  const mb = await threadwork.heapMb();
  await threadwork.stop();
  return { ms, mb };
}
