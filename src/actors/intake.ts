import { Labelled } from '../access/gate.js';
import { conversationLabel, TEAM } from '../access/labels.js';
import { labelsHeldBy, type Policy } from '../access/policy.js';
import type { Input, Link, SpokenInput, Thread } from '../persistence/records.js';
import type { ReadTables } from '../persistence/store.js';
import { digest } from '../text.js';
import type { Channel, Message } from './channel.js';
import type { Change, Supervisor } from './supervisor.js';

interface IntakeParts {
  store: ReadTables;
  supervisor: Supervisor;
  channel: Channel;
  policy: () => Policy;
}

type DirectRight = 'allowed' | 'redirected' | 'unverified';

/** Enough to outlast a retried first event in a busy workspace. */
const STRAYS_KEPT = 1000;

/** Turns messages into inputs: one for each message, in the Work of its thread. */
export class Intake {
  /** Recent replies in threads that have no Work. One may have overtaken the mention that starts its Work. */
  readonly #strays = new Map<string, Message>();

  constructor(private readonly parts: IntakeParts) {}

  /** Resolves once the message is on disk, or is known to be no concern of ours. Only then may it be acknowledged. */
  async accept(message: Message): Promise<void> {
    const { store, supervisor } = this.parts;
    const { conversation, thread } = message.thread;
    const right = message.direct && !message.fromApp ? await this.#directRight(message.author) : 'allowed';
    const work = store.links.get([conversation, thread])?.work ?? workIdOf(message.thread);
    await supervisor.change(work, () => this.#decide(work, message, right));
    if (!isAddressed(message)) return;
    for (const stray of this.#strays.values()) {
      if (stray.thread.conversation !== conversation || stray.thread.thread !== thread) continue;
      await this.accept(stray);
      this.#strays.delete(stray.id);
    }
  }

  #decide(work: string, message: Message, right: DirectRight): Change | undefined {
    const { store } = this.parts;
    const { conversation, thread } = message.thread;
    const known = store.inputs.get([work, message.id]);
    if (known && known.kind !== 'history') return undefined;

    const link = store.links.get([conversation, thread]);
    if (!link && !isAddressed(message)) {
      if (!message.startsThread) this.#keepStray(message);
      return undefined;
    }
    const input = right === 'allowed' ? inputOf(message, kindOf(message, link)) : withoutText(message, right);
    return {
      event: input.kind === 'context' ? undefined : { type: 'input', input: input.id },
      writes(tables) {
        tables.inputs.put([work, input.id], input);
        tables.links.put([conversation, thread], linkAfter(message, link ?? { work, origin: 'joined', unread: true }));
      },
    };
  }

  async #directRight(account: string): Promise<DirectRight> {
    const policy = this.parts.policy();
    const { allow } = policy.directMessages;
    if (allow !== TEAM) return allow.some((person) => person.account === account) ? 'allowed' : 'redirected';
    const profile = await this.parts.channel.profile(account);
    if (!profile.ok) return 'unverified';
    return labelsHeldBy(policy, profile.value).includes(TEAM) ? 'allowed' : 'redirected';
  }

  #keepStray(message: Message): void {
    this.#strays.set(message.id, message);
    const [oldest] = this.#strays.keys();
    if (oldest !== undefined && this.#strays.size > STRAYS_KEPT) this.#strays.delete(oldest);
  }
}

/** From the thread's first message, so that two first events that race meet in one mailbox. */
function workIdOf({ conversation, thread }: Thread): string {
  return `w${digest(`${conversation} ${thread}`)}`;
}

function isAddressed(message: Message): boolean {
  return !message.fromApp && (message.direct || message.mentionsAssistant);
}

function kindOf(message: Message, link: Link | undefined): SpokenInput['kind'] {
  if (isAddressed(message)) return 'request';
  if (message.fromApp || message.opensWithOtherMention) return 'context';
  return link?.origin === 'addressed' || link?.asked === message.author ? 'reply' : 'context';
}

function linkAfter(message: Message, link: Link): Link {
  const asked = link.asked === message.author && !message.opensWithOtherMention ? undefined : link.asked;
  const begins = message.startsThread && isAddressed(message);
  return begins ? { ...link, asked, origin: 'addressed', unread: false } : { ...link, asked };
}

export function inputOf({ id, author, at, thread, text }: Message, kind: SpokenInput['kind']): SpokenInput {
  return {
    id,
    author,
    at,
    destination: thread,
    kind,
    text: new Labelled(text, [conversationLabel(thread.conversation)]),
  };
}

function withoutText({ id, author, at, thread }: Message, kind: Exclude<DirectRight, 'allowed'>): Input {
  return { id, author, at, destination: thread, kind };
}
