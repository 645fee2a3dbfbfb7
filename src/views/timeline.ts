import type { StepRecord } from '../persistence/history-records.js';
import type { Turn } from '../persistence/session-records.js';
import { HISTORY } from '../wording/views.js';
import { ChangeEntries } from './change-entries.js';
import { Entries, type Happening } from './entries.js';
import { repairLines } from './repair-entries.js';
import { goalOpenings } from './routing-entries.js';
import { ifReadable, type Viewer } from './viewer.js';

/** `state` is where the chart stood after it. It is not known for what came before the first recorded step. */
export type TimelineEntry = Happening & { id: string; state?: string };

export interface Timeline {
  timeline: TimelineEntry[];
  /** Earlier entries were left out. */
  shortened: boolean;
}

/**
 * A Work's history, oldest first. Its steps give the order, since the times of one commit can tie and Slack's clock is
 * not ours. Rows that no step names, such as talk that got no turn, are placed by their time.
 */
export function timelineOf(viewer: Viewer, work: string, limit?: number): Timeline {
  const { store } = viewer;
  const latest = { newestFirst: true, limit };
  const entries = new Entries(viewer, work);
  const steps = store.steps.listIntact([work], latest).toReversed();
  const changes = new ChangeEntries(viewer, work, steps);
  const home = homeOf(viewer, work);
  let lastTurn: Turn | undefined;

  function happenedIn(step: StepRecord): TimelineEntry[] {
    const { input = '', event, attempt = -1 } = step;
    const turn = ifReadable(() => store.turns.get([work, attempt]));
    const isWithheld = turn && event === 'drafted' && entries.isWithheld(turn);
    const hasDraft = turn && event === 'drafted' && turn.outcome !== 'silent' && !isWithheld;
    const isNarrowed = step.checks.some((check) => check.type === 'audience' && check.changed);
    const held = event === 'scope_rebuilt' && lastTurn?.outcome === 'held' ? lastTurn : undefined;
    lastTurn = held || isWithheld ? undefined : (turn ?? lastTurn);
    const cause = ifReadable(() => store.inputs.get([home, input]));
    const brought = ['input', 'notice'].includes(event) ? cause : undefined;
    const choice = ifReadable(() => store.choices.get([home, input]));
    // A choice that moved a thread is told where the thread left, and where it arrived.
    const hasMoved = choice && (brought ? choice.from !== work || choice.by === 'separate' : event === 'merged');
    const isAskingWhich = event === 'drafted' && choice?.choice === 'unclear';
    const receipts = step.receipts.flatMap((key) => ifReadable(() => store.receipts.get([work, input, key])) ?? []);
    const before = [
      ...(brought ? [entries.input(brought, step.at, true)] : []),
      // A turn reads its audience, and only then admits anything.
      ...step.checks.map((check) => entries.check(check)).toSpliced(1, 0, ...(turn ? [entries.evidence(turn)] : [])),
      ...(choice && (hasMoved || isAskingWhich) ? [entries.choice(choice)] : []),
      ...(hasDraft ? [entries.draft(turn)] : []),
      ...(isWithheld ? [entries.withheld(turn)] : []),
      ...(event === 'drafted' ? changes.madeIn(step) : []),
      ...(held ? [entries.held(held, step.at)] : []),
      ...receipts.map((receipt) => entries.receipt(receipt, { isNarrowed })),
    ];
    const transition = entries.transition(step, HISTORY.step(step, Boolean(hasDraft), cause));
    return [...before, transition].map((happening, index) => ({
      ...happening,
      id: `${step.number}.${index}`,
      state: index < before.length ? step.from : step.to,
    }));
  }

  const stepped = steps.flatMap(happenedIn);
  const rows = {
    inputs: store.inputs.listIntact([work], latest).toReversed(),
    turns: store.turns.listIntact([work], latest).toReversed(),
    receipts: store.receipts.listIntact([work], latest).toReversed(),
    choices: store.choices.listIntact([work], latest).toReversed(),
    proposals: store.proposals.listIntact([work], latest),
  };
  const [first] = steps;
  const since = first && steps.length === limit && first.number > 1 ? first.at : 0;
  const loose = [
    ...entries.unshown(rows),
    ...changes.refusedPresses(rows.proposals),
    ...goalOpenings(viewer, work),
    ...repairLines(viewer, work, limit),
  ].filter(({ at }) => at >= since);
  const shortened = since > 0 || Object.values(rows).some(({ length }) => length === limit);
  return { timeline: interleaved(stepped, loose), shortened };
}

/** Where a Work's inputs and choice receipts are. Those of a merged one have gone with its thread. */
function homeOf({ store }: Viewer, work: string): string {
  const { merged, conversation = '', thread = '' } = ifReadable(() => store.summaries.get([work])) ?? {};
  return (merged ? ifReadable(() => store.links.get([conversation, thread]))?.work : undefined) ?? work;
}

/** Places loose entries among the stepped ones, by their time. */
export function interleaved(stepped: readonly TimelineEntry[], loose: readonly TimelineEntry[]): TimelineEntry[] {
  const waiting = loose.toSorted((a, b) => a.at - b.at);
  const all: TimelineEntry[] = [];
  const takeBefore = (at: number) => {
    const later = waiting.findIndex((entry) => entry.at >= at);
    for (const entry of waiting.splice(0, later < 0 ? Infinity : later))
      all.push({ ...entry, state: all.at(-1)?.state });
  };
  for (const entry of stepped) {
    takeBefore(entry.at);
    all.push(entry);
  }
  takeBefore(Infinity);
  return all;
}
