import { useState } from 'preact/hooks';
import type { RepairPage, RepairRow } from '../../views/repair-list.js';
import { useLive } from './live.js';
import { linkTo } from './route.js';
import { when } from './time.js';

export function RepairList({ shown }: { shown?: string }) {
  const [all, setAll] = useState('');
  /** Where each page so far began, so that Previous can go back. */
  const [pages, setPages] = useState<string[]>([]);
  const query = new URLSearchParams({ all, after: pages.at(-1) ?? '' });
  const { data: page, error } = useLive<RepairPage>(`repairs?${query.toString()}`);
  const next = page?.next;
  return (
    <section class="list" aria-label="Repairs">
      <div class="filters">
        <label>
          Items
          <select
            value={all}
            onChange={({ currentTarget }) => {
              setAll(currentTarget.value);
              setPages([]);
            }}
          >
            <option value="">Open</option>
            <option value="true">Open and dealt with</option>
          </select>
        </label>
      </div>
      <ul class="rows">
        {page?.repairs.map((row) => (
          <Row key={row.id} row={row} shown={shown} />
        ))}
        {(error ?? page?.repairs.length === 0) && <li class="empty">{error ?? 'Nothing to repair.'}</li>}
      </ul>
      <nav class="pager" aria-label="Pages">
        <span>
          To close one, the owner says <code>repaired ID</code>
        </span>
        <button aria-disabled={pages.length === 0} onClick={() => setPages(pages.slice(0, -1))}>
          Previous
        </button>
        <button aria-disabled={!next} onClick={() => next && next !== pages.at(-1) && setPages([...pages, next])}>
          Next
        </button>
      </nav>
    </section>
  );
}

function Row({ row, shown }: { row: RepairRow; shown?: string }) {
  const { id, shortId, at, summary, work = id, conversation, person, sources, code, status, dealtWith } = row;
  return (
    <li>
      <a href={linkTo(work)} aria-current={work === shown}>
        <span class="line">
          <strong class="clip whole">{summary}</strong>
          <code class="muted">{shortId}</code>
        </span>
        <span class="line muted">
          <bdi class="clip">{[conversation?.name, person?.name, ...sources, code].filter(Boolean).join(' · ')}</bdi>
          <time>{when(at)}</time>
        </span>
        <span class="muted">{status}</span>
        {dealtWith && <bdi class="muted">Dealt with by {dealtWith.by.name}</bdi>}
      </a>
    </li>
  );
}
