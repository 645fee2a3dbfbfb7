import { useEffect, useState } from 'preact/hooks';
import type { GoalView } from '../../views/goal-view.js';
import type { TimelineEntry } from '../../views/timeline.js';
import type { WorkView } from '../../views/work-view.js';
import type { Setup } from '../api.js';
import { Evidence } from './evidence.js';
import { GoalHead, WorkHead } from './heads.js';
import { useLive } from './live.js';
import { Statechart } from './statechart.js';
import { Timeline } from './timeline.js';

const FIRST_STEPS = 125;
const MOST_STEPS = 2000;
/** Some states last a millisecond. Each is lit for this long, unless the chart would fall far behind. */
const DWELL_MS = 450;
const MOST_BEHIND = 8;
/** A Work that is opened as it moves is followed from this far back. */
const RECENT_MS = 3000;

type Transition = Extract<TimelineEntry, { kind: 'transition' }>;

export function WorkPane({ reference, setup }: { reference: string; setup: Setup }) {
  const [steps, setSteps] = useState(FIRST_STEPS);
  const { data: work, error } = useLive<WorkView | GoalView>(`works/${encodeURIComponent(reference)}?steps=${steps}`);
  return (
    <section class="work" aria-label="Work">
      {work && (
        <Work
          key={work.id}
          work={work}
          setup={setup}
          onEarlier={steps < MOST_STEPS ? () => setSteps(steps * 4) : undefined}
        />
      )}
      {error && (
        <p class="empty" role="alert">
          {error}
        </p>
      )}
    </section>
  );
}

function Work({ work, setup, onEarlier }: { work: WorkView | GoalView; setup: Setup; onEarlier?: () => void }) {
  const { id, timeline } = work;
  const chart = work.kind === 'goal' ? setup.goalChart : setup.chart;
  const [chosenId, choose] = useState<string>();
  const index = timeline.findIndex((entry) => entry.id === chosenId);
  const chosen = timeline[index];
  const soFar = chosen ? timeline.slice(0, index + 1) : timeline;
  const paced = usePaced(timeline.filter((entry) => entry.kind === 'transition'));
  const lit = chosen ? soFar.findLast((entry) => entry.kind === 'transition') : paced;
  const state = chosen ? chosen.state : work.state === 'damaged' ? work.state : (paced?.to ?? work.state);
  const reached = soFar.findLast((entry) => entry.facts ?? 'turn' in entry);
  const { facts, request } = reached ?? {};
  // A change is shown with the turn that prepared it. A command, a choice and a goal have none.
  const turn = soFar
    .filter((entry) => 'turn' in entry)
    .findLast((entry) => !facts || (request !== undefined && entry.request === request))?.turn;
  const isResting = work.kind !== 'goal' && !chosen && state === 'idle';
  const held = !chosen && state === work.state && work.held ? `${work.held}.` : undefined;
  const underWay = isResting ? work.goals.filter(({ isOpen }) => isOpen) : [];
  return (
    <>
      {work.kind === 'goal' ? <GoalHead goal={work} /> : <WorkHead work={work} />}
      <Statechart chart={chart} state={state} via={lit?.via} />
      <p class="caption" role="status">
        <span class="state" data-state={state}>
          {state ?? 'not recorded'}
        </span>
        {underWay.length > 0
          ? `No message is waiting. ${underWay.map(({ status }) => status).join('. ')}.`
          : (held ?? chart.states.find(({ name }) => name === state)?.description)}
      </p>
      <div class="details">
        <Timeline work={work} index={index} choose={choose} onEarlier={onEarlier} />
        <Evidence
          work={id}
          turn={turn}
          entry={reached}
          reader={work.kind === 'goal' ? 'worker' : 'model'}
          showsText={setup.showsText}
        />
      </div>
    </>
  );
}

/** The latest transition, reached by way of each one before it. */
function usePaced(transitions: readonly Transition[]): Transition | undefined {
  const latest = transitions.at(-1)?.step ?? 0;
  const [step, setStep] = useState(() => transitions.find(({ at }) => at > Date.now() - RECENT_MS)?.step ?? latest);
  /** The last step that has been lit for long enough. */
  const [dwelt, setDwelt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setDwelt(step), DWELL_MS);
    return () => clearTimeout(timer);
  }, [step]);
  useEffect(() => {
    if (dwelt === step && step < latest) setStep(Math.max(step + 1, latest - MOST_BEHIND));
  }, [step, latest, dwelt]);
  return transitions.find((transition) => transition.step >= step);
}
