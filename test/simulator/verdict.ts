import type { Timeline } from './timeline.js';

/** What the referees have found in one run. */
export class Verdict {
  readonly violations: string[] = [];
  /** How often each path was taken, so that a run which takes none cannot pass for a check of them. */
  readonly reached: Record<string, number> = {};
  /** The runtime can notice nothing during these. Oldest first. */
  readonly sleeps: { from: number; to: number }[] = [];
  /** Set once a backup has been put back. Between these times is the lost stretch. */
  restore?: { backupAt: number; at: number };

  constructor(private readonly timeline: Timeline) {}

  require(holds: unknown, violation: string) {
    if (holds) return;
    this.timeline.note(`VIOLATION ${violation}`);
    this.violations.push(violation);
  }

  count(path: string, times = 1) {
    this.reached[path] = (this.reached[path] ?? 0) + times;
  }

  /** The moment since which the runtime has been awake for that long. */
  awakeAgo(ms: number) {
    const { now } = this.timeline;
    const earlier = (moment, { from, to }) => (to > moment ? moment - (Math.min(to, now) - from) : moment);
    return this.sleeps.reduceRight(earlier, now - ms);
  }
}
