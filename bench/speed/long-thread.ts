import { closedLoop, interleaved, median, scaled, shown, within, type Measure } from '../stage/figures.js';
import { configuration } from '../stage/folder.js';
import { inProcess } from '../stage/in-process.js';

const [SHORT, LONG, SAMPLES] = [10, 1000, 51];

export const longThread: Measure = {
  method:
    `The actors and the store in one process, with no sockets. One thread is taken to its ${shown(LONG)}th input, and ` +
    `${SAMPLES} others to their ${SHORT}th. The next ${SAMPLES} turns of the first alternate with one of each of the ` +
    "others. Commit time is the sum of a turn's commits, each up to the end of its sync.",

  async run(scale) {
    const { ask, spent, store, stop } = await inProcess(configuration());
    const samples = scaled(SAMPLES, scale);
    const long = { channel: 'C0LONG', asked: 0 };
    const short = Array.from({ length: samples }, (_, index) => ({ channel: `C0SHORT${index}`, asked: 0 }));
    await closedLoop(samples, SHORT - 1, (lane) => ask(short[lane]));
    await closedLoop(1, scaled(LONG - 1, scale), () => ask(long));

    const sample = async (thread: typeof long) => {
      const began = performance.now();
      spent.commitMs = 0;
      const work = await ask(thread);
      const turnMs = performance.now() - began;
      return { turnMs, commitMs: spent.commitMs, bytes: JSON.stringify(store.works.require([work])).length };
    };
    const both = await interleaved(samples, [() => sample(long), () => sample(short.pop()!)]);
    await stop();
    const medians = (of: 'turnMs' | 'commitMs' | 'bytes') => both.map((all) => median(all.map((one) => one[of])));
    const when = `at a thread's ${shown(LONG)}th input, against its ${SHORT}th`;
    const { measure, result } = within(Infinity, 'The whole turn, likewise', medians('turnMs'), 'ms', 1);
    return [
      within(1.5, `Commit time ${when}`, medians('commitMs'), 'ms', 2),
      within(1.5, 'Snapshot size, likewise', medians('bytes'), 'bytes'),
      { measure, result },
    ];
  },
};
