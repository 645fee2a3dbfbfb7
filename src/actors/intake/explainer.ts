import { conversationsIn, permits } from '../../access/labels.js';
import { narrowingOf, type Narrowing } from '../../access/narrowing.js';
import type { Policy } from '../../access/policy.js';
import type { HandledInput, SpokenInput } from '../../persistence/input-records.js';
import type { Store } from '../../persistence/store.js';
import { WHY, type Narrower } from '../../wording/why.js';
import type { Channel, Message } from '../channel.js';
import { postedParts } from '../delivery/effects.js';
import { Mailboxes } from '../hosting/mailboxes.js';
import type { Supervisor } from '../hosting/supervisor.js';
import { ALL_MEMBERS } from '../memory/all-members.js';
import type { Scope, Scopes } from '../scope/scope.js';
import type { Asides } from './asides.js';

const NARROWERS_NAMED = 8;

interface ExplainerParts {
  store: Store;
  supervisor: Supervisor;
  asides: Asides;
  channel: Channel;
  scopes: Scopes;
  policy: () => Policy;
}

/** Tells one person, and nobody else, what a room may read and why. It never says whether anything was withheld. */
export class Explainer {
  /** One message can arrive as two events at once. */
  readonly #oneAtATime = new Mailboxes();

  constructor(private readonly parts: ExplainerParts) {}

  /** Answers `why`. It is done before the message is acknowledged, so a kill repeats it rather than loses it. */
  explain(work: string, message: Message): Promise<void> {
    const { store, supervisor, asides, channel, scopes, policy } = this.parts;
    const untold = (): HandledInput | undefined => {
      const input = store.inputs.get([work, message.id]);
      return input?.kind === 'handled' && input.reason === 'why' && !input.told ? input : undefined;
    };
    return this.#oneAtATime.run(message.id, async () => {
      const input = untold();
      if (!input) return;
      const { conversation, thread } = message.thread;
      const scope = await scopes.read({ author: message.author, destination: message.thread });
      const markdown = policy().suspended
        ? WHY.broken
        : scope.ok
          ? await this.#account(work, scope.value)
          : WHY.unreadable;
      const place = { conversation, thread: message.startsThread ? undefined : thread };
      if (!(await channel.whisper?.(place, message.author, { markdown }))) await asides.post(input);
      await supervisor.change(
        work,
        () => untold() && { writes: ({ inputs }) => inputs.put([work, input.id], { ...input, told: true }) },
      );
    });
  }

  /** A private room is often narrowed by an app or a guest that nobody thinks of as a reader. */
  tellIfNarrowed({ author, destination: { conversation } }: SpokenInput, { requester, room }: Scope): Promise<void> {
    const { store, channel, policy } = this.parts;
    return this.#oneAtATime.run(`${conversation} ${author}`, async () => {
      if (!channel.whisper || store.narrowed.has([conversation, author])) return;
      const by = narrowingOf(policy(), requester, room.audience).byAppsAndGuestsAlone;
      if (by.length === 0) return;
      const markdown = WHY.narrowed(await this.#named(by), by.length);
      if (await channel.whisper({ conversation }, author, { markdown }))
        await store.commit(({ narrowed }) => narrowed.put([conversation, author], true));
    });
  }

  async #account(work: string, { requester, room, clearance, ownClearance }: Scope): Promise<string> {
    const { store, policy } = this.parts;
    const { lost, by } = narrowingOf(policy(), requester, room.audience);
    const last = store.turns
      .listIntact([work], { newestFirst: true })
      .filter(({ audience }) => audience.conversation === room.audience.conversation)
      .find(({ input, number }) => postedParts(store, work, input).some(({ turn }) => turn === number));
    const seen = last && store.sessions.require([work, last.session]).evidence.slice(0, last.restsOn);
    return WHY.account({
      labels: clearance.filter((label) => conversationsIn([label]).length === 0),
      otherConversations: conversationsIn(clearance).filter((one) => one !== ALL_MEMBERS).length - 1,
      lost,
      audience: room.audience,
      narrowers: await this.#named(by),
      count: by.length,
      // The asker may have joined since, or have lost a label.
      used: seen?.filter(({ labels }) => permits(ownClearance, labels)),
    });
  }

  #named(by: Narrowing['by']): Promise<Narrower[]> {
    return Promise.all(
      by.slice(0, NARROWERS_NAMED).map(async ({ reader, lacks }) => {
        const profile = await this.parts.channel.profile(reader.account);
        return { ...reader, lacks, name: profile.ok ? profile.value.name : reader.account };
      }),
    );
  }
}
