import type { StepRecord } from '../persistence/history-records.js';
import type { GoalInput } from '../persistence/input-records.js';
import type { Goal } from '../persistence/routing-records.js';
import type { Turn } from '../persistence/session-records.js';
import { GOAL_HISTORY } from '../wording/goal-views.js';
import { Entries, type Happening } from './entries.js';
import { interleaved, type Timeline, type TimelineEntry } from './timeline.js';
import { ifReadable, type Viewer } from './viewer.js';

/** Its reports are among its Work's inputs, and are looked for this far on from its request. */
const REPORTS_REACH = 2000;

interface Subject {
  id: string;
  /** Either may be unreadable, which leaves its steps and its runs. */
  goal?: Goal;
  work?: string;
}

/** A goal's history, oldest first: its own steps and runs, and from its Work what was said to it and posted for it. */
export function goalTimelineOf(viewer: Viewer, { id, goal, work = '' }: Subject, limit?: number): Timeline {
  const { store } = viewer;
  const [own, ofWork] = [new Entries(viewer, id), new Entries(viewer, work)];
  const steps = store.steps.listIntact([id], { newestFirst: true, limit }).toReversed();
  const reports = store.inputs
    .listIntact([work], { from: [work, goal?.inputs[0] ?? ''], limit: REPORTS_REACH })
    .filter((input): input is GoalInput => input.kind === 'goal' && input.goal === id);

  /** A claim names the attempt before the one that it starts. A run has one row, which each checkpoint replaces. */
  function runAfter(step: StepRecord | undefined): Happening[] {
    const isStart = step?.order?.type === 'run_worker';
    const turn = isStart ? ifReadable(() => store.turns.get([id, (step.attempt ?? 0) + 1])) : undefined;
    return turn ? linesOf(own, turn) : [];
  }

  function happenedIn(step: StepRecord, index: number): TimelineEntry[] {
    const [first, ...rechecks] = step.checks.map((check) => own.check(check));
    const [read, ...draft] = runAfter(steps[index - 1]);
    const before = [first, read, ...rechecks, ...draft].filter((line) => line !== undefined);
    const handed = reports
      .filter(({ attempt }) => attempt === step.attempt && ['finished', 'asked', 'failed'].includes(step.event))
      .map((report): Happening => {
        const summary = GOAL_HISTORY.handOver(report);
        return { kind: 'goal', at: step.at, summary, goal: id, report: report.report };
      });
    return [...before, own.transition(step, GOAL_HISTORY.step(step)), ...handed].map((happening, at) => ({
      ...happening,
      id: `${step.number}.${at}`,
      state: at < before.length ? step.from : step.to,
    }));
  }

  function said(input: string, summary?: (author?: string) => string): TimelineEntry[] {
    const row = ifReadable(() => store.inputs.get([work, input]));
    if (!row || !('at' in row)) return [];
    const line = ofWork.input(row, row.at);
    const author = viewer.name('person', row.author).name;
    return [{ ...line, id: `input ${input}`, summary: summary?.(author) ?? line.summary }];
  }

  const last = steps.at(-1);
  const underWay = runAfter(last).map((line, at) => ({ ...line, id: `run ${at}`, state: last?.to }));
  const [request = '', ...amendments] = goal?.inputs ?? [];
  const posted = reports.flatMap((report) => store.receipts.listIntact([work, report.id]));
  const loose = [
    ...amendments.flatMap((input) => said(input, GOAL_HISTORY.amendment)),
    ...(goal?.answers ?? []).flatMap((input) => said(input, GOAL_HISTORY.answer)),
    ...posted.map((receipt) => ({ ...ofWork.receipt(receipt), id: `receipt ${receipt.key}` })),
  ];
  const [first] = steps;
  const since = first && first.number > 1 ? first.at : 0;
  const opening = since > 0 ? [] : said(request).map((line) => ({ ...line, state: first?.from }));
  const rest = interleaved(
    [...steps.flatMap(happenedIn), ...underWay],
    loose.filter(({ at }) => at >= since).map((line) => ({ ...line, at: Math.max(line.at, (first?.at ?? 0) + 1) })),
  );
  return { timeline: [...opening, ...rest], shortened: since > 0 };
}

function linesOf(entries: Entries, turn: Turn): Happening[] {
  const read = entries.evidence(turn);
  if (turn.outcome === 'working') return [{ ...read, summary: GOAL_HISTORY.checkpoint(read.summary) }];
  return turn.outcome === 'drafted' ? [read, entries.draft(turn)] : [read];
}
