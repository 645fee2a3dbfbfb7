import type { Chat, ChatRoom } from '../../../demo/chat.js';
import type { Act } from '../../../demo/playground.js';

interface ControlProps {
  chat: Chat;
  act: (act: Act) => void;
}

export function Scenes({ chat, played, act }: ControlProps & { played?: string }) {
  return (
    <div class="scenes">
      <ol aria-label="Things to try">
        {Object.entries(chat.scenes).map(([scene, { title }]) => (
          <li key={scene}>
            <button
              aria-current={scene === played}
              aria-disabled={chat.isPlaying && scene !== played}
              onClick={() => act({ type: 'scene', scene })}
            >
              {title}
            </button>
          </li>
        ))}
      </ol>
      <p aria-live="polite">
        {chat.scenes[played ?? '']?.point ??
          'Lantern Events is a made-up team, and JR is its assistant. Try these four in order, or ask something yourself.'}
      </p>
    </div>
  );
}

export function Members({ chat, room, act }: ControlProps & { room: ChatRoom }) {
  return (
    <div class="members" role="group" aria-label="Who is in the room">
      <span class="muted">In the room</span>
      {chat.people.map(({ id, name, labels }) => {
        const isIn = room.members.includes(id);
        return (
          <button
            key={id}
            aria-pressed={isIn}
            aria-label={name}
            title={`${isIn ? 'Remove' : 'Add'} ${name}, who may read: ${labels.join(', ')}`}
            onClick={() => act({ type: isIn ? 'remove' : 'add', room: room.id, person: id })}
          >
            {name.split(' ')[0]}
          </button>
        );
      })}
    </div>
  );
}

export function Faults({ chat: { runtime, dropsNextResponse }, act }: ControlProps) {
  return (
    <div class="faults" role="group" aria-label="Break something">
      <span class="runtime" data-runtime={runtime} role="status">
        Runtime {runtime}
      </span>
      <button
        aria-pressed={dropsNextResponse}
        onClick={() => act({ type: 'drop_response', armed: !dropsNextResponse })}
      >
        Drop Slack's next response
      </button>
      <button onClick={() => act({ type: runtime === 'stopped' ? 'start' : 'kill' })}>
        {runtime === 'stopped' ? 'Restart' : 'Kill'}
      </button>
    </div>
  );
}
