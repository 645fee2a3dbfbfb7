import { useEffect } from 'preact/hooks';
import type { Act } from '../../../demo/act.js';
import type { Chat } from '../../../demo/chat.js';
import type { Thread } from '../../../persistence/records.js';
import { Words } from './words.js';

interface HomeProps {
  chat: Chat;
  person: string;
  act: (act: Act) => void;
  onOpen: (thread: Thread) => void;
}

/** Like Slack, it shows what was last published until the runtime replaces it. */
export function HomeTab({ chat, person, act, onOpen }: HomeProps) {
  const isRunning = chat.runtime === 'running';
  useEffect(() => {
    if (isRunning) act({ type: 'open_home', person });
  }, [person, isRunning]);

  const blocks = chat.homes[person];
  return (
    <div class="threads home" role="region" aria-label="App Home" tabIndex={0}>
      {!blocks && <p class="empty">{isRunning ? 'Loading…' : 'The runtime has to be running to make this page.'}</p>}
      {blocks?.map(({ style, text, link, button }, index) => {
        if (style === 'header') return <h2 key={index}>{text}</h2>;
        if (style === 'section' && !button) return <Words key={index} chat={chat} text={text} />;
        if (button)
          return (
            <div key={index} class="with-button">
              <Words chat={chat} text={text} />
              <button disabled={!isRunning} onClick={() => act({ type: 'press_home', person, value: button.value })}>
                {button.label}
              </button>
            </div>
          );
        return (
          <p key={index} class="small-print">
            {text && <span class="muted">{text}</span>}
            {link && (
              <button class="quiet" onClick={() => onOpen(link)}>
                {link.label}
              </button>
            )}
          </p>
        );
      })}
    </div>
  );
}
