import { expect, onTestFinished, test, vi } from 'vitest';
import { Supervisor } from '../../src/actors/hosting/supervisor.js';
import { works } from '../../src/actors/hosting/work-actor.js';
import { pendingInputs } from '../../src/machines/work-protocol.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';

const DONE = { run_turn: { type: 'drafted', effects: ['e'] }, send: { type: 'sent' }, find: { type: 'found' } };

/** A supervisor over a real store whose commits can be made to fail, with a runner that does as it is told. */
async function harness(respond = (order, _job): unknown => DONE[order], steadyMs = 0) {
  const real = await openStore(tempDir());
  const [clock, log] = [new ManualClock(), memoryLog()];
  const h = {
    clock,
    log,
    store: real,
    failing: false,
    /** Each order, with the state that was on disk when it started. */
    orders: [] as string[],
    supervisor: undefined! as Supervisor,
    state: (work = 'w') => real.works.get([work])?.value,
    input: (id, work = 'w') => h.supervisor.change(work, () => ({ events: [{ type: 'input', input: id }] })),
    async restart() {
      await h.supervisor?.stop();
      const store = {
        ...real,
        commit: (writes) => (h.failing ? Promise.reject(new Error('disk full')) : real.commit(writes)),
      };
      const runner = async ({ type }, job) => {
        h.orders.push(`${job.work} ${type} in ${h.state(job.work)}`);
        const response = Object(await respond(type, job));
        return 'decide' in response ? response : { result: response };
      };
      h.supervisor = new Supervisor({ store, clock, log, steadyMs, species: [works({ runner, concurrentTurns: 1 })] });
      await h.supervisor.start();
    },
  };
  await h.restart();
  onTestFinished(() => h.supervisor.stop().then(() => real.close()));
  return h;
}

test('an order starts only after its state is on disk, and an idle Work leaves memory', async () => {
  const h = await harness();
  await h.input('a');
  await expect.poll(h.state).toBe('idle');
  expect(h.orders).toEqual(['w run_turn in in_turn', 'w send in delivering']);
  // A reader can see the last commit before the supervisor has heard that it is done.
  await h.supervisor.change('w', () => undefined);
  expect([h.supervisor.live, h.store.unfinished.list([])]).toEqual([0, []]);
});

test('when a commit fails, the sender is refused and nothing is started', async () => {
  const h = await harness();
  h.failing = true;
  await expect(h.input('a')).rejects.toThrow('disk full');
  h.failing = false;
  await h.input('b');
  await expect.poll(h.state).toBe('idle');
  expect(h.orders).toHaveLength(2);
});

test('a receipt that cannot be stored is found again, and its post is not repeated', async () => {
  const h = await harness((order) => {
    h.failing ||= order === 'send';
    return DONE[order];
  });
  await h.input('a');
  await expect.poll(() => h.log.lines).toHaveLength(1);
  h.clock.advance(1000);
  await expect.poll(() => h.log.lines).toHaveLength(2);
  h.failing = false;
  h.clock.advance(2000);
  await expect.poll(h.state).toBe('idle');
  expect(h.orders.slice(1)).toEqual(['w send in delivering', 'w find in uncertain_delivery']);
});

test('nothing looks for a post while its request is still in flight', async () => {
  let finish;
  const h = await harness((order) => (order === 'send' ? new Promise((resolve) => (finish = resolve)) : DONE[order]));
  await h.input('a');
  await expect.poll(() => finish).toBeDefined();
  h.failing = true;
  await h.input('b').catch(() => {});
  h.failing = false;
  h.clock.advance(1000);
  await expect.poll(h.state).toBe('uncertain_delivery');
  expect(h.orders).toHaveLength(2);
  finish({ type: 'unknown' });
  await expect.poll(h.state).toBe('idle');
  expect(h.orders[2]).toBe('w find in uncertain_delivery');
});

test('a Work that crashes frees its turn and stops no other', async () => {
  const h = await harness((order, { work }) => (work === 'bad' ? Promise.reject(new Error('marzipan')) : DONE[order]));
  await h.input('a', 'bad');
  await h.input('a');
  await expect.poll(h.state).toBe('idle');
  expect(h.log.lines).toEqual([expect.stringContaining('"work":"bad"')]);
  expect(h.log.lines[0]).not.toContain('marzipan');
});

test.each([
  ['is kept across a restart', 20_000, 40_000],
  ['is not lengthened by a clock that was set back', -3_600_000, 60_000],
])('a deadline %s', async (_, downtime, remaining) => {
  const h = await harness((order) =>
    h.orders.length === 2 ? { type: 'retry_later', waitMs: 60_000, counted: false } : DONE[order],
  );
  await h.input('a');
  await expect.poll(() => h.clock.timers.size).toBe(1);
  h.clock.time += downtime;
  await h.restart();
  expect([...h.clock.timers].map(({ at }) => at - h.clock.time)).toEqual([remaining]);
  h.clock.advance(remaining);
  await expect.poll(h.state).toBe('idle');
  expect([h.orders.at(-1), h.store.deadlines.list([])]).toEqual(['w send in delivering', []]);
});

test('a Work whose deadline has passed does not spin while the disk is full', async () => {
  const h = await harness(() => ({ type: 'retry_later', waitMs: 1000, counted: false }));
  await h.input('a');
  await expect.poll(() => h.clock.timers.size).toBe(1);
  h.failing = true;
  h.clock.advance(1000);
  await expect.poll(() => h.log.lines).toHaveLength(1);
  await h.input('b').catch(() => {});
  h.clock.advance(0);
  await h.supervisor.change('w', () => undefined);
  expect([h.log.lines.length, h.supervisor.live]).toEqual([2, 0]);
});

test('a stop abandons a turn that outlasts the grace period, and the next start runs it again', async () => {
  const h = await harness((order, { signal }) =>
    h.orders.length === 1 ? new Promise((_, reject) => signal.addEventListener('abort', reject)) : DONE[order],
  );
  await h.input('a');
  await expect.poll(() => h.orders).toHaveLength(1);
  const stopped = h.supervisor.stop(15_000);
  h.clock.advance(15_000);
  await stopped;
  expect([h.state(), h.log.lines]).toEqual(['in_turn', []]);
  await h.restart();
  await expect.poll(h.state).toBe('idle');
});

test('a start wakes only the Works that have something unfinished', async () => {
  const h = await harness((order, { work }) =>
    work === 'busy' ? { type: 'retry_later', waitMs: 1000, counted: false } : DONE[order],
  );
  await Promise.all([h.input('a'), h.input('a', 'busy')]);
  await expect.poll(() => [h.state(), h.clock.timers.size]).toEqual(['idle', 1]);
  await h.restart();
  expect(h.supervisor.live).toBe(1);
});

const inputFor = (id) => [{ type: 'input' as const, input: id }];
const WAITS = { type: 'retry_later', waitMs: 60_000, counted: false };
const marked = ({ times }) => times.put(['caught_up'], 1);

test('a joint change that cannot be stored changes neither actor, and both are restored', async () => {
  const h = await harness(() => WAITS);
  await Promise.all([h.input('a'), h.input('a', 'partner')]);
  await expect.poll(() => h.clock.timers.size).toBe(2);
  const queues = () => ['w', 'partner'].map((work) => h.store.works.get([work])!.context.queue);
  const joint = (id) =>
    h.supervisor.change('w', () => ({ events: inputFor(id), others: { partner: inputFor(id) }, writes: marked }), [
      'partner',
    ]);

  h.failing = true;
  await expect(joint('lost')).rejects.toThrow('disk full');
  h.failing = false;
  expect([queues(), h.store.times.has(['caught_up']), h.supervisor.live]).toEqual([[[], []], false, 0]);
  h.clock.advance(1000);
  await expect.poll(() => h.supervisor.live).toBe(2);
  await joint('kept');
  expect([queues(), h.store.times.has(['caught_up'])]).toEqual([[['kept'], ['kept']], true]);
});

test('two opposite joint changes do not wait for each other', async () => {
  const h = await harness(() => WAITS);
  const joint = (own, partner) =>
    h.supervisor.change(own, () => ({ events: inputFor(own), others: { [partner]: inputFor(own) } }), [partner]);
  await Promise.all([joint('x', 'y'), joint('y', 'x')]);
  const pending = ['x', 'y'].map((work) => pendingInputs(h.store.works.get([work])!.context).toSorted());
  expect(pending).toEqual([
    ['x', 'y'],
    ['x', 'y'],
  ]);
});

test('a stale joint result changes neither actor, and stores no row', async () => {
  let finish;
  const h = await harness((order) => {
    if (h.orders.length === 1) return new Promise((resolve) => (finish = resolve));
    return order === 'rebuild_scope' ? { type: 'scope_rebuilt' } : DONE[order];
  });
  await h.input('a');
  await expect.poll(() => finish).toBeDefined();
  await h.supervisor.change('w', () => ({ events: [{ type: 'revised' }] }));
  const decide = vi.fn(() => ({
    result: { type: 'merged', into: 'partner' },
    others: { partner: inputFor('a') },
    writes: marked,
  }));
  finish({ partners: ['partner'], decide });
  await expect.poll(h.state).toBe('idle');
  expect(decide).toHaveBeenCalledOnce();
  expect([h.state('partner'), h.store.times.has(['caught_up']), h.log.lines]).toEqual([undefined, false, []]);
});

test('a damaged partner is set aside, and its caller is not', async () => {
  const h = await harness(() => WAITS);
  await h.input('a', 'partner');
  await expect.poll(() => h.clock.timers.size).toBe(1);
  // Its deadline is lost, and no start wakes it, so the joint change is the first to find out.
  await h.store.commit(({ deadlines, unfinished }) => {
    deadlines.remove(['partner']);
    unfinished.remove(['partner']);
  });
  await h.restart();

  const joint = () => ({ events: inputFor('lost'), others: { partner: inputFor('lost') } });
  await expect(h.supervisor.change('w', joint, ['partner'])).rejects.toThrow('partner could not be restored');
  expect([h.supervisor.isSetAside('partner'), h.supervisor.isSetAside('w'), h.state()]).toEqual([
    true,
    false,
    undefined,
  ]);
  await h.input('kept');
  expect(pendingInputs(h.store.works.get(['w'])!.context)).toEqual(['kept']);
});

test('a process that keeps dying young does not use up an input’s last claims', async () => {
  let isSlow = true;
  const hang = (job) =>
    new Promise((resolve) => job.signal.addEventListener('abort', resolve)).then(() => job.signal.throwIfAborted());
  const h = await harness((order, job) => (isSlow ? hang(job) : DONE[order]), 3000);
  const kill = async () => {
    const restarted = h.restart();
    // A stop waits for running turns, on this clock.
    h.clock.advance(0);
    await restarted;
  };
  await h.input('a');
  for (let lives = 1; lives <= 8; lives += 1) {
    await expect.poll(() => h.orders).toHaveLength(Math.min(lives, 3));
    await kill();
  }
  isSlow = false;
  h.clock.advance(3000);
  await expect.poll(h.state).toBe('idle');
  expect(h.orders.slice(3)).toEqual(['w run_turn in in_turn', 'w send in delivering']);
});
