// What makes a follow-up due. It leaves the agenda in the commit that queues its input, so it fires once.
import { hasCode } from '../../errors.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { FollowUpInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import { nextAfter } from '../../schedule.js';
import { digest } from '../../text.js';
import type { TasksRead } from '../actions/list-sightings.js';
import { Alarm } from '../alarm.js';
import type { FeatureParts } from '../feature.js';
import type { Change } from '../job.js';
import { isDone } from '../lists.js';
import type { Look } from '../source-watch.js';
import { nextInputId } from '../turn/inputs.js';
import { changeFollowUp, closeFollowUp, placeOf } from './rows.js';
import { requestOf, stateOf } from './standing.js';

export class Triggers {
  readonly alarm: Alarm;
  /** They, or their Works, cannot be read. They are left as they are. */
  readonly #damaged = new Set<string>();
  #sightings = Promise.resolve(true);

  constructor(private readonly parts: FeatureParts) {
    this.alarm = new Alarm(parts.clock, () => {
      const keys = parts.store.agenda.keys(['time'], { limit: this.#damaged.size + 1 });
      const [, at, id] = keys.find((key) => !this.#damaged.has(String(key[2]))) ?? [];
      return typeof at === 'number'
        ? { at, ring: () => this.#fire(String(id), ({ dueAt }) => dueAt === at) }
        : undefined;
    });
  }

  async stop(): Promise<void> {
    await Promise.all([this.alarm.stop(), this.#sightings]);
  }

  async look(look: Look): Promise<void> {
    for (const { id, trigger, clearance } of this.#waitingFor('source')) {
      if (trigger.type !== 'source' || look.signal.aborted) continue;
      const present = await look.settled(clearance, trigger.source);
      if (present !== undefined && digest(present) !== trigger.revisions) await this.#fire(id);
    }
  }

  /** If the process dies first, the next read shows the same. */
  sawTasks({ list, layout, tasks, isWhole }: TasksRead): void {
    for (const { id, task: wanted } of this.#waitingFor('completion')) {
      if (wanted?.list !== list.id) continue;
      const task = tasks.find((one) => one.id === wanted.item);
      if (task ? isDone(layout, task.cells) : isWhole) this.#sightings = this.#sightings.then(() => this.#fire(id));
    }
  }

  #waitingFor(trigger: 'source' | 'completion'): FollowUp[] {
    const { agenda, followUps } = this.parts.store;
    return agenda.listIntact([trigger]).flatMap((id) => (this.#damaged.has(id) ? [] : followUps.listIntact([id])));
  }

  /** Resolves with whether it needs no other try. */
  async #fire(id: string, isDue: (followUp: FollowUp) => boolean = () => true): Promise<boolean> {
    const { store, supervisor, log } = this.parts;
    const workOf = () => linkOf(store, store.followUps.require([id]).thread).work;
    try {
      const work = workOf();
      await supervisor.change(work, () => {
        const followUp = store.followUps.require([id]);
        // If its thread has just moved, it is still on the agenda, and comes this way again.
        return workOf() === work && placeOf(followUp) && isDue(followUp) ? this.#firing(work, followUp) : undefined;
      });
      return true;
    } catch (error) {
      log.error({ followUp: id, error }, 'A follow-up is due, and could not be queued');
      if (hasCode(error, 'store_unreadable')) this.#damaged.add(id);
      return this.#damaged.has(id);
    }
  }

  #firing(work: string, followUp: FollowUp): Change {
    const { store, clock } = this.parts;
    const { id, trigger, requester: author, thread: destination } = followUp;
    const at = clock.now();
    if (!requestOf(store, followUp)) return { writes: (tables) => closeFollowUp(tables, id, 'withdrawn', at) };
    const { dueAt = at } = followUp;
    const next = trigger.type === 'time' && trigger.every ? nextAfter(trigger, Math.max(at, dueAt)) : undefined;
    // The last one is still on its way, and two in a row would be one too many.
    if (stateOf(store, followUp) === 'due') return { writes: (tables) => changeFollowUp(tables, id, { dueAt: next }) };
    const input: FollowUpInput = {
      id: nextInputId(store, work),
      kind: 'follow_up',
      author,
      at,
      destination,
      followUp: id,
      dueAt,
    };
    return {
      events: [{ type: 'input', input: input.id }],
      writes(tables) {
        changeFollowUp(tables, id, { dueAt: next, fired: { input: input.id, at, work } });
        tables.inputs.put([work, input.id], input);
      },
    };
  }
}
