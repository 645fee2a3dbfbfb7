import { useEffect, useRef, useState } from 'preact/hooks';
import type { Act } from '../../../demo/act.js';
import type { Chat, ChatRoom } from '../../../demo/chat.js';
import type { Scene } from '../../../demo/scenes.js';
import type { Thread } from '../../../persistence/records.js';
import { messageOf, request } from '../client.js';
import { useLive } from '../live.js';
import { showWork } from '../route.js';
import { Composer } from './composer.js';
import { Faults, Members, Scenes, type TopicProps } from './controls.js';
import { HomeTab } from './home-tab.js';
import { Threads } from './threads.js';

interface Seat {
  person?: string;
  room?: string;
  /** The thread being replied in. */
  thread?: string;
  /** The App Home is shown in the room's place. */
  isHome?: boolean;
}

interface ChatProps extends TopicProps {
  hidden: boolean;
  work?: string;
}

export function ChatPane({ hidden, work, topic, onTopic }: ChatProps) {
  const { data: chat } = useLive<Chat>('demo');
  const [seat, sit] = useState<Seat>({});
  const [played, setPlayed] = useState<string>();
  const [spoken, setSpoken] = useState<Partial<Thread>>({});
  const [error, setError] = useState<string>();
  const isStarting = useRef(false);

  // A thread has a Work only once the runtime has saved its message.
  const spokenRoom = chat?.rooms.find(({ id }) => id === spoken.conversation);
  const spokenWork = spokenRoom?.threads.find(({ ts }) => ts === spoken.thread)?.work;
  useEffect(() => {
    if (spokenWork) showWork(spokenWork);
  }, [spokenWork, spoken]);

  const person = chat?.people.find(({ id }) => id === seat.person) ?? chat?.people[0];
  const rooms = chat?.rooms.filter(({ kind, members }) => kind !== 'im' || members[0] === person?.id) ?? [];
  const room = rooms.find(({ id }) => id === seat.room) ?? rooms[0];
  if (!chat || !person || !room) return null;
  const replyingTo = room.threads.find(({ ts }) => ts === seat.thread);
  const opening = replyingTo || room.kind === 'im' ? '' : '@JR ';

  async function perform(what: Act): Promise<boolean> {
    const scene = what.type === 'scene' ? chat?.scenes[what.scene] : undefined;
    if (scene && (chat?.isPlaying || isStarting.current)) return false;
    if (scene) isStarting.current = true;
    if (scene) sit(seatFor(scene, chat?.rooms ?? []));
    if (what.type === 'scene' || what.type === 'say') setPlayed(what.type === 'scene' ? what.scene : undefined);
    setError(undefined);
    try {
      const thread = await request<Partial<Thread>>('demo', what);
      if (thread.thread) setSpoken(thread);
      return true;
    } catch (failure) {
      setError(messageOf(failure));
      if (scene) setPlayed(undefined);
      return false;
    } finally {
      if (scene) isStarting.current = false;
    }
  }
  const act = (what: Act) => void perform(what);

  return (
    <section class="chat" aria-label="Chat" hidden={hidden}>
      <Scenes chat={chat} played={played} topic={topic} onTopic={onTopic} act={act} />
      <div class="filters">
        <label>
          You are
          <select value={person.id} onChange={({ currentTarget }) => sit({ ...seat, person: currentTarget.value })}>
            {chat.people.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label>
          Room
          <select
            value={room.id}
            onChange={({ currentTarget }) => sit({ person: person.id, room: currentTarget.value })}
          >
            {rooms.map((one) => (
              <option key={one.id} value={one.id}>
                {one.kind === 'im'
                  ? `${titleOf(one)}${one.threads.length > 0 ? ` (${one.threads.length})` : ''}`
                  : `${titleOf(one)} (${one.kind})`}
              </option>
            ))}
          </select>
        </label>
        <button
          aria-label="App Home"
          aria-pressed={Boolean(seat.isHome)}
          onClick={() => sit({ ...seat, isHome: !seat.isHome })}
        >
          Home
        </button>
      </div>
      {room.kind !== 'im' && !seat.isHome && <Members chat={chat} room={room} act={act} />}
      {seat.isHome ? (
        <HomeTab
          chat={chat}
          person={person.id}
          act={act}
          onOpen={(thread) => {
            sit({ person: person.id, room: thread.conversation });
            setSpoken(thread);
          }}
        />
      ) : room.members.includes(person.id) ? (
        <>
          <Threads
            chat={chat}
            room={room}
            person={person.id}
            shownWork={work}
            spokenIn={spoken.thread}
            onAsk={(question) => act({ type: 'say', person: person.id, room: room.id, text: opening + question })}
            onReply={({ ts }) => sit({ person: person.id, room: room.id, thread: ts })}
            onPress={(message, button) => act({ type: 'press', person: person.id, room: room.id, message, button })}
          />
          <Composer
            opening={opening}
            label={
              replyingTo ? `Reply in thread ${room.threads.indexOf(replyingTo) + 1}` : `New thread in ${titleOf(room)}`
            }
            isReply={replyingTo !== undefined}
            onLeaveThread={() => sit({ ...seat, thread: undefined })}
            onSend={(text) => perform({ type: 'say', person: person.id, room: room.id, text, thread: replyingTo?.ts })}
          />
        </>
      ) : (
        <p class="threads empty">
          {person.name} is not in {titleOf(room)}. Add them above, or choose another room.
        </p>
      )}
      {error && (
        <p class="banner" role="alert">
          {error}
        </p>
      )}
      <Faults chat={chat} act={act} />
    </section>
  );
}

function seatFor({ author, conversation, seat }: Scene, rooms: readonly ChatRoom[]): Seat {
  const direct = seat?.direct && rooms.find(({ kind, members }) => kind === 'im' && members[0] === seat.person);
  return { person: seat?.person ?? author, room: direct ? direct.id : conversation };
}

function titleOf({ kind, name }: ChatRoom): string {
  return kind === 'im' ? 'DM with JR' : `#${name}`;
}
