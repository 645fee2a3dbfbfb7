// What is pending and what is stuck, from the store alone, so that it can be told with the runtime stopped.
import { unlessDamaged } from '../../errors.js';
import { isAtRest, pendingInputs, type WorkSnapshot } from '../../machines/work-protocol.js';
import { PATIENCE_MS } from '../../machines/work.js';
import type { Doubt } from '../../persistence/operations-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { wasSetAside } from '../intake/asides.js';
import { openDoubtOf, unsettled } from './doubts.js';

export type StuckReason = 'uncertain' | 'sending' | 'audience' | 'model' | 'failing' | 'damaged';

export interface Stuck {
  /** A Work's or a goal's. */
  id: string;
  reason: StuckReason;
  since?: number;
  doubt?: Doubt;
  /** The same for as long as it is the same trouble. */
  mark: string;
}

export interface Survey {
  /** Inputs that have no last receipt yet. */
  pending: number;
  /** Oldest first. */
  stuck: Stuck[];
  uncertain: Doubt[];
  /** The marks of all that is under way, stuck at this moment or not. */
  marks: string[];
}

export interface SurveyParts {
  store: ReadTables;
  now: number;
  /** How long one step may be retried before it is stuck. */
  stuckMs: number;
}

/** One retry and then a long turn is a turn that is going well. */
const WAITS_OF_A_FAILING_TURN = 3;
/** At the longest backoff, several minutes of a goal's retries. */
const GOAL_STEPS_READ = 60;
const RETRYING = ['retry_later', 'due', 'claim', 'recover'];

export function survey(parts: SurveyParts): Survey {
  const { store, now } = parts;
  const found: Survey = { pending: 0, stuck: [], uncertain: unsettled(store, now), marks: [] };
  const note = (id: string, look: () => Omit<Stuck, 'id'> | undefined) => {
    const { stuck } = unlessDamaged(() => ({ stuck: look() })) ?? { stuck: { reason: 'damaged', mark: id } as const };
    if (stuck) found.stuck.push({ id, ...stuck });
  };
  for (const work of store.unfinished.keys([]).map(String)) {
    note(work, () => {
      const snapshot = store.works.require([work]);
      if (isAtRest(snapshot.value)) return undefined;
      const doubt = openDoubtOf(store, work);
      const mark = markOf(store, work, snapshot.context.input);
      found.pending += pendingInputs(snapshot.context).length;
      found.marks.push(mark);
      const trouble = troubleOfWork(parts, work, snapshot);
      return trouble && !doubt?.verdict ? { ...trouble, doubt, mark } : undefined;
    });
  }
  for (const goal of store.openGoals.keys([]).map(String)) {
    found.marks.push(digest(goal));
    note(goal, () => troubleOfGoal(parts, goal));
  }
  found.stuck.sort((a, b) => (a.since ?? 0) - (b.since ?? 0));
  return found;
}

/** A request is one trouble, however many tries it takes. After a verdict it is a new one: the owner thinks it mended. */
export function markOf({ doubts, receipts }: ReadTables, work: string, input: string | null): string {
  const verdicts = [
    ...doubts.listIntact([work]).map((doubt) => (doubt.input === input ? doubt.verdict : undefined)),
    ...receipts.listIntact([work, input ?? '']).map(({ settled }) => settled),
  ];
  return digest(`${work} ${input} ${Math.max(0, ...verdicts.map((verdict) => verdict?.at ?? 0))}`);
}

function troubleOfWork(
  { store, now, stuckMs }: SurveyParts,
  work: string,
  { value, context }: WorkSnapshot,
): Pick<Stuck, 'reason' | 'since'> | undefined {
  const steppedAt = store.summaries.get([work])?.steppedAt ?? now;
  const snag = store.snags.getIntact([work]);
  const since = snag ?? steppedAt;
  if (now - steppedAt >= stuckMs && wasSetAside(store, work)) return { reason: 'damaged', since };
  // A first try is given much longer.
  if (now - since < (snag === undefined ? Math.max(stuckMs, PATIENCE_MS) : stuckMs)) return undefined;
  if (value === 'uncertain_delivery') return { reason: 'uncertain', since };
  // It waits for a free turn, the end of a pause or a new day's cap.
  if (value === 'queued' && !context.waiting) return undefined;
  // Waiting out an outage spends no claim, and says nothing of the turn that follows it.
  if (value === 'in_turn' && context.claims <= WAITS_OF_A_FAILING_TURN) return undefined;

  const cause = store.steps
    .listIntact([work], { newestFirst: true, limit: RETRYING.length })
    .find(({ event }) => event === 'retry_later' || event === 'audience_unreadable');
  if (!cause) return { reason: 'failing', since };
  if (cause.event === 'audience_unreadable') return { reason: 'audience', since };
  return { reason: value === 'delivering' ? 'sending' : 'model', since };
}

function troubleOfGoal({ store, now, stuckMs }: SurveyParts, goal: string): Omit<Stuck, 'id'> | undefined {
  if (!store.goalStates.require([goal]).context.waiting) return undefined;
  const latest = store.steps.listIntact([goal], { newestFirst: true, limit: GOAL_STEPS_READ });
  const end = latest.findIndex(({ event }) => !RETRYING.includes(event));
  const failures = latest.slice(0, end < 0 ? undefined : end).filter(({ event }) => event === 'retry_later');
  const since = failures.at(-1)?.at ?? now;
  if (failures.length < WAITS_OF_A_FAILING_TURN || now - since < stuckMs) return undefined;
  const isAudience = failures[0]?.checks.some(({ type }) => type === 'audience_unreadable');
  return { reason: isAudience ? 'audience' : 'model', since, mark: digest(goal) };
}
