import { createBrowserInspector } from '@statelyai/inspect';
import type { StepRecord } from '../../persistence/history-records.js';
import type { GoalView } from '../../views/goal-view.js';
import type { WorkPage } from '../../views/work-list.js';
import type { WorkView } from '../../views/work-view.js';
import type { Setup } from '../api.js';
import { Bridge, withChart } from './bridge.js';
import { request } from './client.js';
import { onEveryChange } from './live.js';

/** Kept for the other page until it has loaded: enough for the first page of Works, with their latest steps. */
const EVENTS_KEPT = 6000;

/**
 * Opens Stately's page, and feeds it the shown Work and the head of the list, with their goals. Returns the function that stops, or
 * nothing if the browser would not open a window.
 */
export function openInspector(
  { inspectorUrl, chart, goalChart }: Setup,
  shown: string | undefined,
  onClosed: () => void,
) {
  let isStopped = false;
  const inspector = createBrowserInspector({
    url: inspectorUrl,
    serialize: withChart((actor) => (actor.startsWith('g') ? goalChart : chart).definition),
    maxDeferredEvents: EVENTS_KEPT,
    filter: () => !isStopped,
  });
  const { adapter } = inspector;
  if (!adapter.targetWindow) return undefined;

  const bridge = new Bridge(inspector, (work, step) => request<StepRecord[]>(`works/${work}/steps?after=${step}`));
  const stopFeeding = onEveryChange(async () => {
    if (adapter.targetWindow?.closed) {
      stop();
      return onClosed();
    }
    const chosen =
      shown && (await request<WorkView | GoalView>(`works/${encodeURIComponent(shown)}?steps=1`).catch(() => {}));
    for (const work of [...(chosen ? [chosen] : []), ...(await request<WorkPage>('works')).works])
      for (const actor of [work, ...(work.kind === 'goal' ? [] : work.goals)]) await bridge.tell(actor);
  });
  function stop() {
    isStopped = true;
    stopFeeding();
    inspector.stop();
    // The library would replay all that it has kept to whichever page next says that it is ready.
    adapter.targetWindow = null;
  }
  return stop;
}
