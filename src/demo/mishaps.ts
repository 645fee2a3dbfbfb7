// Each of these lies in wait in the sandbox, and returns the function that calls it off.
import type { Sandbox } from '../sandbox/sandbox.js';

/** A turn reads the members once before it starts, and again before anything leaves. */
export function joinAfterDraft(sandbox: Sandbox, conversation: string, person: string, then: () => void): () => void {
  let reads = 0;
  return sandbox.intercept(
    'conversations.members',
    ({ apply, respond }) => {
      sandbox.workspace.join(conversation, person);
      then();
      respond(apply());
    },
    { when: ({ channel }) => channel === conversation && (reads += 1) === 2 },
  );
}

/** Slack takes the next reply in a thread and does not answer. `then` is given the function that drops the connection. */
export function takePostInSilence(sandbox: Sandbox, then: (drop: () => void) => void): () => void {
  return sandbox.intercept(
    'chat.postMessage',
    ({ apply, drop }) => {
      apply();
      then(drop);
    },
    { when: ({ thread_ts }) => thread_ts !== undefined },
  );
}
