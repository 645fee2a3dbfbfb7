import { useState } from 'preact/hooks';
import type { Outline } from '../../machines/outline.js';
import type { Name } from '../../persistence/history-records.js';
import type { WorkPage } from '../../views/work-list.js';
import type { WorkRow } from '../../views/work-row.js';
import type { Filters } from '../api.js';
import { useLive } from './live.js';
import { linkTo, showWork } from './route.js';
import { when } from './time.js';

export function WorkList({ chart, shown }: { chart: Outline; shown?: string }) {
  const [filter, setFilter] = useState({ state: '', channel: '', person: '' });
  /** Where each page so far began, so that Previous can go back. */
  const [pages, setPages] = useState<string[]>([]);
  const { data: known } = useLive<Filters>('filters');
  const query = new URLSearchParams({ ...filter, after: pages.at(-1) ?? '0' });
  const { data: page, error } = useLive<WorkPage>(`works?${query.toString()}`);
  const states = chart.states.filter(({ transient }) => !transient).map(({ name }) => ({ id: name, name }));
  const select = (label: string, key: keyof typeof filter, options: readonly Name[] = []) => (
    <label>
      {label}
      <select
        value={filter[key]}
        onChange={({ currentTarget }) => {
          setFilter({ ...filter, [key]: currentTarget.value });
          setPages([]);
        }}
      >
        <option value="">Any</option>
        {options.map(({ id, name }) => (
          <option key={id} value={id}>
            {options.some((other) => other.name === name && other.id !== id) ? `${name} (${id})` : name}
          </option>
        ))}
      </select>
    </label>
  );
  const next = page?.next;
  return (
    <section class="list" aria-label="Works">
      <Finder />
      <div class="filters">
        {select('State', 'state', states)}
        {select('Channel', 'channel', known?.conversations)}
        {select('Person', 'person', known?.people)}
      </div>
      <ul class="rows">
        {page?.works.map((row) => (
          <Row key={row.id} row={row} isShown={row.id === shown} />
        ))}
        {(error ?? page?.works.length === 0) && (
          <li class="empty">{error ?? (Object.values(filter).some(Boolean) ? 'No Work matches.' : 'No Works yet.')}</li>
        )}
      </ul>
      <nav class="pager" aria-label="Pages">
        <span>
          {page?.attention ? `Needing attention: ${page.attention.toLocaleString('en')}` : 'Nothing needs attention'}
        </span>
        <button aria-disabled={pages.length === 0} onClick={() => setPages(pages.slice(0, -1))}>
          Previous
        </button>
        <span>Page {pages.length + 1}</span>
        <button aria-disabled={!next} onClick={() => next && next !== pages.at(-1) && setPages([...pages, next])}>
          Next
        </button>
      </nav>
    </section>
  );
}

function Finder() {
  const [written, setWritten] = useState('');
  const find = (event: Event) => {
    event.preventDefault();
    if (written.trim()) showWork(written.trim());
  };
  return (
    <form class="finder" role="search" onSubmit={find}>
      <input
        aria-label="A Work's or job's ID, or a Slack link"
        placeholder="A Work's or job's ID, or a Slack link"
        value={written}
        onInput={({ currentTarget }) => setWritten(currentTarget.value)}
      />
      <button>Show</button>
    </form>
  );
}

function Row({ row, isShown }: { row: WorkRow; isShown: boolean }) {
  const { id, purpose, state, people, askedAt, attention, held, subject, goals, mergedInto } = row;
  const open = goals.filter(({ isOpen }) => isOpen);
  // With a goal under way, `idle` would read as finished.
  const goal = state === 'idle' ? open.at(-1) : undefined;
  return (
    <li>
      <a href={linkTo(id)} aria-current={isShown}>
        <span class="line">
          <strong class="clip">{row.place}</strong>
          <bdi class="clip muted">{people.map(({ name }) => name).join(', ')}</bdi>
          <span class="state" data-state={goal?.state ?? state}>
            {goal ? `goal ${goal.state}` : state}
          </span>
        </span>
        <span class="line muted">
          <bdi class="clip">{purpose ?? subject ?? <code>{id}</code>}</bdi>
          <time>{askedAt > 0 && when(askedAt)}</time>
        </span>
        {open.length > 0 && <span class="muted">{open.map(({ status }) => status).join('. ')}</span>}
        {mergedInto && (
          <span class="muted">
            Merged into <code>{mergedInto}</code>
          </span>
        )}
        {held && <span class="attention">{held}</span>}
        {attention && <span class="attention">{attention.summary}</span>}
      </a>
    </li>
  );
}
