import type { Chat } from '../../../demo/chat.js';
import { parseMarkup } from './markup.js';

export function nameIn(chat: Chat, id: string): string {
  return id === chat.assistant ? 'JR' : ([...chat.people, ...chat.rooms].find((one) => one.id === id)?.name ?? id);
}

/** A text in Slack's markup. */
export function Words({ chat, text }: { chat: Chat; text: string }) {
  return (
    <>
      {parseMarkup(text, (id) => nameIn(chat, id)).map(({ style, spans }, block) => (
        <p key={block} class={`words as-${style}`} dir="auto">
          {spans.map((span, index) => (
            <span key={index} class={`as-${span.style}`}>
              {span.text}
            </span>
          ))}
        </p>
      ))}
    </>
  );
}
