import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Chat, ChatRoom, ChatThread, Line } from '../../../demo/chat.js';
import { linkTo } from '../route.js';
import { when } from '../time.js';
import { nameIn, Words } from './words.js';

interface ThreadsProps {
  chat: Chat;
  room: ChatRoom;
  person: string;
  shownWork?: string;
  /** The thread that was last spoken in from this page. */
  spokenIn?: string;
  onAsk: (question: string) => void;
  onReply: (thread: ChatThread) => void;
  onPress: (message: string, button: string) => void;
}

export function Threads({ chat, room, person, shownWork, spokenIn, onAsk, onReply, onPress }: ThreadsProps) {
  const frame = useRef<HTMLDivElement>(null);
  const followed = room.threads.find(({ ts }) => ts === spokenIn) ?? room.threads.at(-1);
  useLayoutEffect(() => {
    const thread = followed && frame.current?.children[room.threads.indexOf(followed)];
    if (frame.current && thread instanceof HTMLElement)
      frame.current.scrollTop = thread.offsetTop + thread.offsetHeight - frame.current.clientHeight + 8;
  }, [room.id, person, followed?.ts, followed?.lines.length, followed?.status]);

  return (
    <div ref={frame} class="threads" role="log" aria-label="Messages" tabIndex={0}>
      {room.threads.map((thread) => (
        <article key={thread.ts} class="thread" data-shown={thread.work !== undefined && thread.work === shownWork}>
          {thread.lines
            .filter(({ onlyFor = person }) => onlyFor === person)
            .map((line) => (
              <Message key={line.ts} chat={chat} line={line} onPress={onPress} />
            ))}
          <footer>
            <button onClick={() => onReply(thread)}>Reply in thread</button>
            {thread.work && <a href={linkTo(thread.work)}>Show its Work</a>}
            {thread.status && <span class="working">JR {thread.status}</span>}
          </footer>
        </article>
      ))}
      {room.threads.length === 0 && (
        <div class="empty suggestions">
          Nothing has been said here yet. The answers to these depend on who asks, and who is in the room.
          {chat.questions.map((question) => (
            <button key={question} onClick={() => onAsk(question)}>
              {question}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function Message({ chat, line, onPress }: Pick<ThreadsProps, 'chat' | 'onPress'> & { line: Line }) {
  const { ts, author, onlyFor, text, buttons = [] } = line;
  if (author === undefined) return <p class="event">{text}</p>;
  const name = nameIn(chat, author);
  return (
    <div class="message" data-assistant={author === chat.assistant}>
      <span class="avatar" aria-hidden="true">
        {name.match(/\p{Lu}/gu)?.join('')}
      </span>
      <div>
        <strong>{name}</strong> <time>{when(Number(ts) * 1000)}</time>
        {onlyFor && <small class="muted"> Only visible to you</small>}
        <Words chat={chat} text={text} />
        {buttons.length > 0 && (
          <p class="buttons">
            {buttons.map(({ label, isPrimary }) => (
              <button key={label} class={isPrimary ? 'primary' : undefined} onClick={() => onPress(ts, label)}>
                {label}
              </button>
            ))}
          </p>
        )}
      </div>
    </div>
  );
}
