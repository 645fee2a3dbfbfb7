import { useEffect, useRef, useState } from 'preact/hooks';

interface ComposerProps {
  /** What a new message begins with. */
  opening: string;
  label: string;
  isReply: boolean;
  onLeaveThread: () => void;
  /** Resolves with whether it was taken. If it was not, the words stay. */
  onSend: (text: string) => Promise<boolean>;
}

export function Composer({ opening, label, isReply, onLeaveThread, onSend }: ComposerProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [typed, setTyped] = useState<string>();
  const text = typed ?? opening;
  useEffect(() => {
    if (isReply) box.current?.focus();
  }, [isReply, label]);

  const send = (event: Event) => {
    event.preventDefault();
    if (text.trim() === '' || text.trim() === opening.trim()) return;
    setTyped(undefined);
    void onSend(text).then((isTaken) => isTaken || setTyped(text));
  };
  return (
    <form class="composer" onSubmit={send}>
      <p class="line">
        <label for="message" class="clip muted">
          {label}
        </label>
        {isReply && (
          <button type="button" class="quiet" onClick={onLeaveThread}>
            Start a new thread
          </button>
        )}
      </p>
      <textarea
        ref={box}
        id="message"
        rows={1}
        value={text}
        onFocus={({ currentTarget }) =>
          typed === undefined && currentTarget.setSelectionRange(text.length, text.length)
        }
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !event.isComposing && send(event)}
      />
      <button class="primary">Send</button>
    </form>
  );
}
