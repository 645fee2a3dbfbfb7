import { clearanceOf } from '../../access/clearance.js';
import type { Evidence } from '../../access/gate.js';
import { conversationsIn, narrower, sameLabels, type Clearance, type Label } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import { backoffMs, type Clock } from '../../clock.js';
import type { Wait } from '../../machines/work-protocol.js';
import type { Check } from '../../persistence/history-records.js';
import type { Channel, Profile, Read, Room, Unreadable } from '../channel.js';
import type { Job, Outcome } from '../job.js';
import type { Sources } from '../sources.js';

/** A read that took longer, as one does across a sleep, says who was there and not who is. */
const FRESH_MS = 30_000;
/** A read serves for a model's first request for this long. */
const BRIEFING_MS = 5000;
const WAITS_FOR_OTHERS = 2;

/** Who is asking, who is listening, and so what may be read. */
export interface Scope {
  requester: Profile;
  room: Room;
  clearance: Clearance;
  /** What the requester could read with nobody else there, by the last policy that could be read. It admits nothing to a model. */
  ownClearance: Clearance;
}

/** What a draft was made under, and from. */
export interface Basis {
  clearance: Clearance;
  labels: readonly Label[];
  evidence: readonly Evidence[];
}

export interface Asker {
  author: string;
  destination: { conversation: string };
}

type Watcher = (conversation?: string, account?: string) => void;

interface ScopeParts {
  channel: Channel;
  sources: Sources;
  clock: Clock;
  policy: () => Policy;
}

/** Reads audiences, before a turn and again before anything leaves. */
export class Scopes {
  readonly #watchers = new Set<Watcher>();
  readonly #listeners: ((room: Room, isCurrent: boolean) => void)[] = [];
  readonly #withholding: ((job: Job) => Promise<void>)[] = [];
  #changes = 0;

  constructor(private readonly parts: ScopeParts) {}

  /** Another conversation that will not load grants nothing. */
  read(input: Asker): Promise<Read<Scope>> {
    return this.#read(input, this.parts.sources.conversations(), false);
  }

  /** With just these other conversations, each of which must load or be gone. */
  readWith(input: Asker, elsewhere: readonly string[]): Promise<Read<Scope>> {
    return this.#read(input, elsewhere, true);
  }

  /** After a few `waits`, another conversation that will not load stops holding up this one, and grants nothing. */
  async readForTurn(input: Asker, { context, checks }: Job, also: readonly string[]): Promise<Read<Scope>> {
    const elsewhere = [...new Set([...this.parts.sources.conversations(), ...also])];
    const read = await this.#read(input, elsewhere, context.waits < WAITS_FOR_OTHERS);
    checks.push(this.#checkOf(read, { changed: false }));
    return read;
  }

  async #read(input: Asker, elsewhere: readonly string[], needsAll: boolean): Promise<Read<Scope>> {
    const { channel, policy, clock } = this.parts;
    const [began, changes] = [clock.now(), this.#changes];
    const here = input.destination.conversation;
    const [requester, room, ...others] = await Promise.all([
      channel.profile(input.author),
      channel.audience(here),
      ...elsewhere.filter((other) => other !== here).map((other) => channel.audience(other)),
    ]);
    if (!requester.ok) return requester;
    if (!room.ok) return room;
    // A conversation that is gone grants nothing. One that merely failed to load is worth waiting for.
    const failed = others.find((other): other is Unreadable => !other.ok && other.why !== 'gone');
    if (failed && needsAll) return failed;
    if (clock.now() - began > FRESH_MS) return { ok: false, why: 'failing', code: 'read_too_old' };
    for (const read of [room, ...others])
      if (read.ok) for (const listener of this.#listeners) listener(read.value, changes === this.#changes);
    const audiences = others.flatMap((other) => (other.ok ? [other.value.audience] : []));
    const { audience } = room.value;
    const current = policy();
    const clearance = clearanceOf(current, requester.value, audience, audiences);
    // An answer made without its restricted part would be wrong, and say nothing of it. So it waits, as if offline.
    if (
      current.suspended &&
      !sameLabels(clearance, clearanceOf(current.suspended, requester.value, audience, audiences))
    )
      return { ok: false, why: 'offline', code: 'configuration_broken' };
    const alone = { ...audience, open: false, shared: false, readers: [] };
    const ownClearance = clearanceOf(current.suspended ?? current, requester.value, alone, audiences);
    return { ok: true, value: { requester: requester.value, room: room.value, clearance, ownClearance } };
  }

  /** Whether the basis still holds. The audience is read last, so that it is as fresh as it can be. */
  async recheck(input: Asker, { clearance, labels, evidence }: Basis, { checks }: Job): Promise<Read<boolean>> {
    if (!(await stillHolds(this.parts.sources, clearance, evidence))) {
      checks.push({ type: 'evidence_changed', at: this.parts.clock.now() });
      return { ok: true, value: false };
    }
    const named = [input.destination.conversation, ...conversationsIn(labels)];
    const read = await this.#read(input, named, true);
    const then = clearance.filter((label) => conversationsIn([label]).every((other) => named.includes(other)));
    const now = read.ok ? read.value.clearance : [];
    const changed = !sameLabels(now, then);
    checks.push(this.#checkOf(read, { changed, lost: then.filter((label) => !now.includes(label)) }));
    return read.ok ? { ok: true, value: !changed } : read;
  }

  /** For a text that no session stands behind: its readers' clearance now, or none if its evidence has changed. */
  async clearanceFor(input: Asker, { labels, evidence }: Omit<Basis, 'clearance'>, job: Job): Promise<Read<Clearance>> {
    const read = await this.#read(input, conversationsIn(labels), true);
    const lost = labels.filter((label) => read.ok && !read.value.clearance.includes(label));
    job.checks.push(this.#checkOf(read, { changed: lost.length > 0, lost }));
    if (!read.ok) return read;
    const { clearance } = read.value;
    const isIntact = await stillHolds(this.parts.sources, clearance, evidence);
    if (!isIntact || lost.length > 0) for (const listener of this.#withholding) await listener(job);
    return { ok: true, value: isIntact ? clearance : [] };
  }

  #checkOf(read: Read<Scope>, verdict: { changed: boolean; lost?: Label[] }): Check {
    const at = this.parts.clock.now();
    if (!read.ok) return { type: 'audience_unreadable', at, code: read.code };
    const { readers, open, shared } = read.value.room.audience;
    return { type: 'audience', at, readers: readers.length, open, shared, clearance: read.value.clearance, ...verdict };
  }

  /** Says that a conversation's audience may have changed; with no conversation, that any may have, as when an `account` has. */
  changed(conversation?: string, account?: string): void {
    this.#changes += 1;
    for (const watcher of this.#watchers) watcher(conversation, account);
  }

  /** Returns a function that tells whether a read that begins now has become too old to rely on. */
  sinceNow(): () => boolean {
    const { clock } = this.parts;
    const [began, changes] = [clock.now(), this.#changes];
    return () => this.#changes !== changes || clock.now() - began > BRIEFING_MS;
  }

  /** Tells of every room that is read, and whether no change was reported meanwhile. The listener may not throw. */
  onRead(listener: (room: Room, isCurrent: boolean) => void): void {
    this.#listeners.push(listener);
  }

  /** Tells of a text that `clearanceFor` has found may not be sent, and waits before anything goes in its place. */
  onWithheld(listener: (job: Job) => Promise<void>): void {
    this.#withholding.push(listener);
  }

  /** Returns the function that stops watching. */
  watch(watcher: Watcher): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }
}

export async function stillHolds(
  sources: Sources,
  clearance: Clearance,
  evidence: readonly Evidence[],
): Promise<boolean> {
  return (await countHolding(sources, clearance, evidence)) === evidence.length;
}

/**
 * How many passages hold, from the first on. A wider clearance cuts a source into other passages, so each is looked for
 * within the one that it was cut for.
 */
export async function countHolding(
  sources: Sources,
  clearance: Clearance,
  evidence: readonly Evidence[],
): Promise<number> {
  const cuts = new Map<string, { within: Clearance; items: Evidence[] }>();
  for (const item of evidence) {
    const within = narrower(clearance, item.cutFor ?? clearance);
    const cut = cuts.get(within.join()) ?? { within, items: [] };
    cut.items.push(item);
    cuts.set(within.join(), cut);
  }
  let count = evidence.length;
  for (const { within, items } of cuts.values()) {
    const changed = items[await sources.countIntact(within, items)];
    if (changed) count = Math.min(count, evidence.indexOf(changed));
  }
  return count;
}

export function waitAfter(failure: Unreadable, waits: number): Wait {
  return { waitMs: backoffMs(waits, failure.retryAfterMs), counted: failure.why !== 'offline' };
}

/** The ending of a job that cannot go on until the audience can be read. */
export function audienceUnreadable(failure: Unreadable, waits: number): Outcome {
  return { result: { type: 'audience_unreadable', ...waitAfter(failure, waits) } };
}
