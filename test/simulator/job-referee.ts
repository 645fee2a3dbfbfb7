import { PEOPLE } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Disk } from './disk.js';
import type { Job, Jobs } from './jobs.js';
import type { Losses } from './losses.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import { isReport, newsIn, type JobNews } from './signs.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';

const MAX_STALLS = 3;
/** A run is stopped five minutes after its start, and its first request leaves within one. */
const STALL_MS = 4 * 60_000;
/** The longest that the network holds up an event and the read that follows it. */
const NOTICED_MS = 10_000;

/** Follows each job from its acknowledgement to its end: one result for each opening, and only its own people direct it. */
export class JobReferee {
  readonly #steps = new Set<{ job: Job; isLive: () => boolean }>();
  #membersChangedAt = -Infinity;

  constructor(
    private readonly timeline: Timeline,
    private readonly verdict: Verdict,
    private readonly people: People,
    private readonly jobs: Jobs,
    private readonly disk: Disk,
    private readonly losses: Losses,
    workspace: Workspace,
  ) {
    workspace.on('event', ({ type }) => {
      if (String(type).startsWith('member_')) this.#membersChangedAt = timeline.now;
    });
    jobs.on('reply', (job, news, said) => this.#replied(job, news, said));
  }

  /** What nobody was told of has not happened. What people were told still stands, whatever the store has lost. */
  restored(backupAt: number) {
    for (const job of this.jobs.all.values()) {
      const untold = job.story.filter(({ at, isPosted }) => at > backupAt && !isPosted);
      for (const { news, said } of untold) this.jobs.forget(job, news, said);
      job.story = job.story.filter((one) => !untold.includes(one));
      const last = job.story.findLast(({ news }) => news !== 'started')?.news;
      if (!last) {
        this.jobs.all.delete(job.id);
        continue;
      }
      job.isCancelled = last === 'cancelled';
      job.isOwed = !job.isCancelled && !isReport(last);
      job.isDoubted = job.story.some(({ at, said }) => said && at > backupAt);
      job.stalls = { count: 0 };
      if (job.isDoubted || job.isOwed) this.verdict.count('jobs across a restore');
    }
  }

  leaving({ method, fate, args: { channel, thread_ts, text = '' } }: Call) {
    if (method !== 'chat.postMessage') return;
    for (const { news, id } of fate === 'arrives' ? newsIn(text) : []) {
      const told = this.jobs.all.get(id)?.story.find((one) => one.news === news && !one.isPosted);
      if (told) told.isPosted = true;
    }
    for (const { job, news } of this.#reportsIn(text)) {
      const name = `the ${news} of job ${job.id}`;
      this.verdict.require(!job.isCancelled, `${name} was posted after it was cancelled`);
      this.verdict.require(
        channel === job.conversation && thread_ts === job.thread,
        `2: ${name} went to another thread`,
      );
      if (news === 'question') job.asked.add(/<@(\w+)>/.exec(text)![1]!);
    }
  }

  landed({ method, args: { text = '' } }: Call) {
    if (method !== 'chat.postMessage') return;
    for (const { job, news } of this.#reportsIn(text)) {
      this.verdict.count(`job ${news}s`);
      if (text.includes('stalled')) this.verdict.count('jobs that stall for good');
      if (text.includes('unanswered')) this.verdict.count('jobs left unanswered');
      if (news === 'question') continue;
      this.verdict.require(job.isOwed, `3: job ${job.id} got a ${news} that it was not owed`);
      job.isOwed = false;
      job.story.push({ news, at: this.timeline.now, isPosted: true });
    }
  }

  /**
   * `asked` is what the worker was given as its job. `isLive` is whether the step still runs, and `ifRecorded` calls back
   * unless a kill or a full disk made the runtime forget how it ended. Returns what is to be called when the step is over.
   */
  workerStep(asked: Said[], isLive: () => boolean, ifRecorded: (then: () => void) => void) {
    const { verdict, timeline } = this;
    const jobs = this.jobs.for(asked[0]!);
    const isDirected = (job: Job) => asked.every((said) => job.requests.includes(said) || mayDirect(job, said));
    verdict.require(jobs.some(isDirected), `5: a worker was given a job that its requester did not set`);
    verdict.count('worker steps');
    const [job, twin] = jobs;
    if (!job || twin) return () => {};

    // Relaxed, as docs/backups.md says: a goal that was open in the backup runs again. It may still post nothing.
    verdict.require(!job.isCancelled || job.isDoubted, `job ${job.id} ran after it was cancelled`);
    const isDouble = [...this.#steps].some((step) => step.job === job && step.isLive());
    verdict.require(!isDouble, `job ${job.id} had two workers at once`);
    const [step, began, { stalls }] = [{ job, isLive }, timeline.now, job];
    this.#steps.add(step);
    return () => {
      this.#steps.delete(step);
      if (verdict.awakeAgo(STALL_MS) < began || stalls !== job.stalls) return;
      // A step that was cut short in its last minute, because its room changed, has not stalled.
      if (timeline.now - this.#membersChangedAt < NOTICED_MS) return;
      ifRecorded(() => {
        verdict.count('stalled workers');
        verdict.require((stalls.count += 1) <= MAX_STALLS, `job ${job.id} stalled ${stalls.count} times`);
      });
    };
  }

  /** After every question has had its three days. */
  atEnd() {
    const { verdict, people, disk } = this;
    for (const job of this.jobs.all.values()) {
      const isWithdrawn = job.requests.find((said) => said.deleted) || !people.hasThread(job);
      const isExplained = job.isDoubted && job.story.some(({ said }) => said && this.losses.isExplained(said));
      verdict.require(
        !job.isOwed || job.isExcused || isWithdrawn || isExplained,
        `2: job ${job.id} got neither a result nor a reason`,
      );
    }
    const states = disk.tables.goalStates.list([]).map(({ value }) => value);
    const stored = disk.tables.goals.list([]).map(({ id }) => id.slice(1, 5));
    const lost = [...this.jobs.all.values()].filter(({ id, isDoubted }) => isDoubted && !stored.includes(id));
    verdict.require(states.length === this.jobs.all.size - lost.length, 'a job was opened with no acknowledgement');
    verdict.require(
      states.every((state) => ['done', 'failed', 'cancelled'].includes(state)),
      '2: a goal is still open',
    );
    for (const table of ['open_goals', 'trunks'])
      verdict.require(disk.isEmpty(table), `rows are left over in ${table}`);
  }

  #replied(job: Job, news: JobNews, said: Said) {
    const { verdict } = this;
    const isAnswer = news === 'answered' && job.asked.has(said.author);
    verdict.require(
      isAnswer || mayDirect(job, said),
      `5: job ${job.id} was ${news} by a bystander, in ask${said.number}`,
    );
    verdict.count(`jobs ${news}`);
    if (said.author !== job.requester)
      verdict.count(mayDirect(job, said) ? 'jobs directed by the owner' : 'answers by a bystander');
    job.story.push({ news, said, at: this.timeline.now });
    if (news === 'started') return;
    const isCancelled = news === 'cancelled';
    Object.assign(job, { isCancelled, isOwed: !isCancelled, isExcused: false, isDoubted: false, stalls: { count: 0 } });
  }

  #reportsIn(text: string) {
    return newsIn(text).flatMap(({ news, id }) => {
      const job = this.jobs.all.get(id);
      this.verdict.require(job, `a post tells of job ${id}, which was never opened`);
      return job && isReport(news) ? [{ job, news }] : [];
    });
  }
}

function mayDirect({ requester }: Job, { author }: Said) {
  return author === requester || author === PEOPLE.founder;
}
