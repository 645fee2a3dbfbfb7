import type { Act } from '../../../demo/act.js';
import type { Chat, ChatRoom } from '../../../demo/chat.js';

interface ControlProps {
  chat: Chat;
  act: (act: Act) => void;
}

export interface TopicProps {
  /** Its place among the chat's topics. */
  topic: number;
  onTopic: (topic: number) => void;
}

export function Scenes({ chat, played, topic, onTopic, act }: ControlProps & TopicProps & { played?: string }) {
  const { intro, scenes = [] } = chat.topics[topic] ?? {};
  return (
    <div class="scenes">
      <div class="topics" role="group" aria-label="Topic">
        <span class="muted">Things to try</span>
        {chat.topics.map(({ title }, index) => (
          <button key={title} aria-pressed={index === topic} onClick={() => onTopic(index)}>
            {title}
          </button>
        ))}
      </div>
      <ol aria-label="Things to try">
        {scenes.map((scene) => (
          <li key={scene}>
            <button
              aria-current={scene === played}
              aria-disabled={chat.isPlaying && scene !== played}
              onClick={() => act({ type: 'scene', scene })}
            >
              {chat.scenes[scene]?.title}
            </button>
          </li>
        ))}
      </ol>
      <p aria-live="polite">{played !== undefined && scenes.includes(played) ? chat.scenes[played]?.point : intro}</p>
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
