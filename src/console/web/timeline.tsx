import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Timeline as History, TimelineEntry } from '../../views/timeline.js';
import { when } from './time.js';

const KINDS = {
  input: 'Input',
  transition: 'Step',
  check: 'Check',
  evidence: 'Evidence',
  draft: 'Draft',
  held: 'Held',
  write: 'Write',
  proposal: 'Proposal',
  receipt: 'Receipt',
  choice: 'Routing',
  goal: 'Goal',
  move: 'Moved',
  objection: 'Disputed',
  repair: 'Repair',
};

interface TimelineProps {
  work: History & { id: string };
  /** Of the chosen entry. Below zero, the timeline follows the Work. */
  index: number;
  choose: (id: string | undefined) => void;
  onEarlier?: () => void;
}

export function Timeline({ work: { id, timeline, shortened }, index, choose, onEarlier }: TimelineProps) {
  const list = useRef<HTMLOListElement>(null);
  const isLive = index < 0;
  const at = isLive ? timeline.length - 1 : index;
  const go = (to: number) => choose(timeline[Math.max(0, to)]?.id);
  const onKeyDown = (event: KeyboardEvent) => {
    const keys: Partial<Record<string, number>> = {
      ArrowUp: at - 1,
      ArrowDown: at + 1,
      PageUp: at - 10,
      PageDown: at + 10,
      Home: 0,
      End: Infinity,
    };
    const to = keys[event.key];
    if (to === undefined) return;
    event.preventDefault();
    go(to);
  };
  // Only the list moves. scrollIntoView would also drag a narrow page away from the chat.
  useLayoutEffect(() => {
    const [frame, row] = [list.current, list.current?.children[at]];
    if (!frame || !(row instanceof HTMLElement)) return;
    const lowest = row.offsetTop + row.offsetHeight - frame.clientHeight;
    frame.scrollTop = Math.min(row.offsetTop, Math.max(frame.scrollTop, lowest));
  }, [at, timeline[at]?.id]);

  return (
    <section class="panel" aria-labelledby="timeline-title">
      <div class="panel-head">
        <h3 id="timeline-title">Timeline</h3>
        {shortened && onEarlier && <button onClick={onEarlier}>Load earlier</button>}
        <button aria-disabled={at <= 0} onClick={() => go(at - 1)}>
          Back
        </button>
        <button aria-disabled={isLive} onClick={() => go(at + 1)}>
          Forward
        </button>
        <button aria-pressed={isLive} onClick={() => choose(undefined)}>
          Live
        </button>
      </div>
      {shortened && !onEarlier && (
        <p class="muted note">
          For the rest, run <code>threadwork show {id}</code>
        </p>
      )}
      <ol
        ref={list}
        class="timeline"
        role="listbox"
        tabIndex={0}
        aria-labelledby="timeline-title"
        aria-activedescendant={at < 0 ? undefined : `entry-${at}`}
        onKeyDown={onKeyDown}
      >
        {timeline.map((entry, row) => (
          <li
            key={entry.id}
            id={`entry-${row}`}
            role="option"
            aria-selected={row === at}
            data-kind={entry.kind}
            data-alarm={isAlarm(entry)}
            onClick={() => choose(entry.id)}
          >
            <span class="kind">{KINDS[entry.kind]}</span>
            <div>
              {entry.kind === 'transition' && (
                <span class="state" data-state={entry.to} title={entry.via.join(', ')}>
                  {entry.to}
                </span>
              )}{' '}
              {entry.summary}
              {entry.text && <blockquote dir="auto">{entry.text}</blockquote>}
            </div>
            <time>{when(entry.at)}</time>
          </li>
        ))}
      </ol>
    </section>
  );
}

function isAlarm(entry: TimelineEntry): boolean {
  if (entry.kind === 'check') return entry.check.type !== 'audience' || entry.check.changed;
  if (entry.kind === 'goal') return ![undefined, 'result', 'question'].includes(entry.report);
  if (entry.kind === 'transition') return entry.event === 'stalled';
  if (entry.kind === 'proposal') return entry.moment === 'press_refused';
  if (entry.kind === 'receipt' && entry.receipt.write) return !['done', 'already'].includes(entry.receipt.write.result);
  return entry.kind === 'held' || (entry.kind === 'receipt' && entry.receipt.outcome !== 'sent');
}
