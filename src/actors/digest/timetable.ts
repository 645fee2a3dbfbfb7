import type { DigestEntry } from '../../config/digest-entry.js';
import type { ChoreInput } from '../../persistence/input-records.js';
import type { Writes } from '../../persistence/store.js';
import { localOf, nextAfter, type Schedule } from '../../schedule.js';
import { digest } from '../../text.js';
import { Alarm, type Due } from '../alarm.js';
import type { FeatureParts } from '../feature.js';

/** The owner may be travelling. */
const ZONE_MS = 3_600_000;
/** Every schedule has a time within this. */
const LONGEST_GAP_MS = 8 * 86_400_000;

type TimetableParts = Pick<FeatureParts, 'store' | 'supervisor' | 'channel' | 'clock' | 'log' | 'policy'> & {
  settings: () => DigestEntry;
};

/** Starts a Work for each scheduled digest. With no schedule in the configuration it holds no timer and no row. */
export class Timetable {
  readonly alarm: Alarm;
  #zone?: { owner: string; name: string; readAt: number };

  constructor(private readonly parts: TimetableParts) {
    this.alarm = new Alarm(parts.clock, () => this.#next());
  }

  #next(): Due | undefined {
    const { store, clock, policy, settings } = this.parts;
    const [{ schedule, timeZone }, owner, now] = [settings(), policy().owner.account, clock.now()];
    const commit = (writes: Writes) => this.#due(0, () => store.commit(writes));
    if (!schedule || !owner)
      return store.digestSchedule.has(['digest']) ? commit((all) => all.digestSchedule.remove(['digest'])) : undefined;

    const entry = JSON.stringify([schedule, timeZone]);
    const known = store.digestSchedule.getIntact(['digest']);
    const pass: Writes = (tables) => tables.digestSchedule.put(['digest'], { entry, after: now });
    // A new schedule starts from now. So does one whose clock was set back: what has fired has its Work already.
    if (known?.entry !== entry || known.after > now) return commit(pass);

    const own = this.#zone?.owner === owner && Math.abs(now - this.#zone.readAt) < ZONE_MS ? this.#zone : undefined;
    const zone = timeZone ?? own?.name;
    if (!zone) return { at: 0, ring: () => this.#readZone(owner) };
    const at = dueAt({ ...schedule, timeZone: zone }, known.after, now);
    // Named by the day on the owner's clock, so that a change of zone cannot bring the same morning round again.
    const name = `${localOf(at, zone).date}T${schedule.time}`;
    // If it falls due between this look at the clock and the alarm's, the next look fires it.
    return this.#due(at, () => (at <= now ? this.#fire(owner, name, at, pass) : Promise.resolve()));
  }

  #due(at: number, act: () => Promise<void>): Due {
    const ring = () =>
      act().then(
        () => true,
        (error: unknown) => {
          this.parts.log.error({ error }, "The digest's schedule could not be saved");
          return false;
        },
      );
    return { at, ring };
  }

  async #readZone(owner: string): Promise<boolean> {
    const { channel, clock } = this.parts;
    const profile = await channel.profile(owner);
    if (profile.ok) this.#zone = { owner, name: profile.value.timeZone, readAt: clock.now() };
    return profile.ok;
  }

  async #fire(owner: string, name: string, at: number, pass: Writes): Promise<void> {
    const { store, supervisor } = this.parts;
    const id = `digest-${name}`;
    // Like a notice, it is a Work with no thread.
    const work = `n${digest(id)}`;
    if (store.works.has([work])) return store.commit(pass);
    const destination = { person: owner };
    const input: ChoreInput = { id, at, destination, author: owner, kind: 'chore', chore: 'digest', about: name };
    await supervisor.change(work, () => ({
      events: [{ type: 'input', input: id }],
      writes(tables) {
        tables.inputs.put([work, id], input);
        pass(tables);
      },
    }));
  }
}

/** The latest time that has passed since `after`, which stands for all that were missed. Failing that, the next. */
function dueAt(schedule: Schedule, after: number, now: number): number {
  const next = (from: number) => nextAfter(schedule, from) ?? Infinity;
  let at = next(Math.max(after, now - LONGEST_GAP_MS));
  while (next(at) <= now) at = next(at);
  return at;
}
