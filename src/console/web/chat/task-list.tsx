import { useState } from 'preact/hooks';
import type { Act } from '../../../demo/act.js';
import type { Chat } from '../../../demo/chat.js';
import type { TaskRow } from '../../../demo/task-list.js';
import { messageOf, request } from '../client.js';
import { useLive } from '../live.js';
import { nameIn } from './words.js';

/** The Slack List itself, which a visitor can change behind the assistant's back. */
export function TaskList({ topic }: { topic: number }) {
  const { data: chat } = useLive<Chat>('demo');
  const [error, setError] = useState<string>();
  if (!chat) return null;
  const act = (what: Act) =>
    void request('demo', what).then(
      () => setError(undefined),
      (failure: unknown) => setError(messageOf(failure)),
    );
  return (
    <details class="task-list" open={chat.topics[topic]?.showsList}>
      <summary>
        <strong>{chat.list.title}</strong>{' '}
        <span class="muted">
          The team's Slack List. Change a task here while its card waits, and the card goes stale.
        </span>
      </summary>
      <ul>
        {chat.list.rows.map((row) => (
          <Row key={row.id} chat={chat} row={row} act={act} />
        ))}
      </ul>
      {error && (
        <p class="banner" role="alert">
          {error}
        </p>
      )}
    </details>
  );
}

function Row({ chat, row, act }: { chat: Chat; row: TaskRow; act: (act: Act) => void }) {
  const { id: task, title, done, assignees, due } = row;
  const choices = new Set(['', ...chat.people.map(({ id }) => id), assignees.join()]);
  const peopleIn = (choice: string) => choice.split(',').filter(Boolean);
  return (
    <li data-done={done}>
      <label>
        <input
          type="checkbox"
          checked={done}
          onChange={({ currentTarget }) => act({ type: 'tick', task, done: currentTarget.checked })}
        />
        {title}
      </label>
      <time>{due}</time>
      <select
        aria-label={`Assignee of ${title}`}
        value={assignees.join()}
        onChange={({ currentTarget }) => act({ type: 'assign', task, people: peopleIn(currentTarget.value) })}
      >
        {[...choices].map((choice) => (
          <option key={choice} value={choice}>
            {peopleIn(choice)
              .map((id) => nameIn(chat, id).split(' ')[0])
              .join(', ') || 'Nobody'}
          </option>
        ))}
      </select>
    </li>
  );
}
