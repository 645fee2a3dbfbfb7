import { closedLoop, scaled, shown, within, type Measure } from '../stage/figures.js';
import { Team } from '../stage/team.js';

const [EARLY, LATE] = [5000, 50_000];
const [LANES, THREAD_LENGTH] = [50, 10];

export const heap: Measure = {
  method:
    `One \`threadwork start\` takes ${shown(LATE)} turns over sockets, in ${LANES} channels at once, with a new thread ` +
    `after every ${THREAD_LENGTH}. Its heap is read after a full collection.`,

  async run(scale) {
    const team = await Team.start();
    const threadwork = await team.threadwork();
    const threads = Array.from({ length: LANES }, () => team.thread());
    const heaps: number[] = [];
    for (const turns of [EARLY, LATE - EARLY]) {
      await closedLoop(LANES, scaled(turns / LANES, scale), async (lane) => {
        if (threads[lane].asked === THREAD_LENGTH) threads[lane] = team.thread(threads[lane].channel);
        await team.ask(threads[lane]);
        team.takeCalls();
      });
      heaps.unshift(await threadwork.heapMb());
    }
    await threadwork.stop();
    team.close();
    return [within(1.2, `Heap after ${shown(LATE)} turns, against after ${shown(EARLY)}`, heaps, 'MB', 1)];
  },
};
