// The supervisor, the Work chart and the store, with jobs that do nothing but leave their rows.
import { Labelled } from '../../dist/access/gate.js';
import { Supervisor } from '../../dist/actors/hosting/supervisor.js';
import { works } from '../../dist/actors/hosting/work-actor.js';
import { systemClock as clock } from '../../dist/clock.js';
import { createLog } from '../../dist/log.js';
import { openStore } from '../../dist/persistence/lmdb.js';
import { serveRounds } from '../peers/rounds.mjs';

const store = await openStore(process.argv[2]);
const waiting = new Map<string, () => void>();
const text = new Labelled('A sample question', ['team']);
const destinationOf = (work: string) => ({ conversation: 'C0SAMPLE', thread: work });

const hosted = works({
  concurrentTurns: Infinity,
  onSnapshot: (work, { value }) => (value === 'idle' ? waiting.get(work)?.() : undefined),
  async runner({ type }, { work, input }) {
    const [key, at] = [`${input}#1`, clock.now()];
    if (type === 'send') {
      const receipt = { key, input, at, outcome: 'sent' } as const;
      return { result: { type: 'sent' }, writes: ({ receipts }) => receipts.put([work, input, key], receipt) };
    }
    const effect = { key, input, destination: destinationOf(work), payload: text, requester: 'U0SAMPLE', askedAt: at };
    return {
      result: { type: 'drafted', effects: [key] },
      writes: ({ effects }) => effects.put([work, input, key], effect),
    };
  },
});
const supervisor = new Supervisor({ store, clock, log: createLog('error'), species: [hosted] });

serveRounds(async (work: string, id: string) => {
  const done = new Promise<void>((resolve) => waiting.set(work, resolve));
  const at = clock.now();
  const input = {
    id,
    at,
    text,
    revision: at,
    kind: 'request',
    author: 'U0SAMPLE',
    destination: destinationOf(work),
  } as const;
  await supervisor.change(work, () =>
    store.inputs.has([work, id])
      ? undefined
      : { events: [{ type: 'input', input: id }], writes: ({ inputs }) => inputs.put([work, id], input) },
  );
  await done;
  waiting.delete(work);
  return store.receipts.has([work, id, `${id}#1`]);
});
