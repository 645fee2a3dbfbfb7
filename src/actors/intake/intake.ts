import { TEAM } from '../../access/labels.js';
import { mayUseDirect, outsideTrial } from '../../access/policy.js';
import { hasCode } from '../../errors.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Thread } from '../../persistence/records.js';
import { digest } from '../../text.js';
import { commandIn } from '../../tools/commands.js';
import { NOTICES } from '../../wording/notices.js';
import type { Incoming, Message } from '../channel.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { PrivateParts } from '../turn/private-parts.js';
import { isAddressed } from './addressing.js';
import { Admission, handledInput, type AdmissionParts, type Arrival, type Circumstances } from './admission.js';
import type { Asides } from './asides.js';
import { openGoalsFor } from './commanding.js';
import type { Explainer } from './explainer.js';

interface IntakeParts extends AdmissionParts {
  supervisor: Supervisor;
  asides: Asides;
  explainer: Explainer;
  privateParts: PrivateParts;
}

/** Enough to outlast a retried first event in a busy workspace. */
const STRAYS_KEPT = 1000;

/** Takes each message, edit and deletion to the Work of its thread. */
export class Intake {
  /** Recent messages of threads that have no Work. One may have overtaken the mention that starts its Work. */
  readonly #strays = new Map<string, Arrival>();

  #gapEnd = 0;

  constructor(private readonly parts: IntakeParts) {}

  /** A stray from before a gap may have been deleted in it, so it is left for catching up to find. */
  noteGap(): void {
    this.#gapEnd = this.parts.clock.now();
  }

  /** Resolves once it is on disk, or is known to be no concern of ours. Only then may it be acknowledged. */
  async accept(incoming: Incoming): Promise<boolean> {
    const { store, asides, explainer, privateParts, channel } = this.parts;
    const { id, thread } = incoming.type === 'deleted' ? incoming : incoming.message;
    let work = workIdOf(thread);
    try {
      let changed;
      do {
        work = this.#workOf(thread);
        changed = await this.#admit(work, incoming);
      } while (changed === 'moved');
      // A second commit. If it is lost, the message was not acknowledged, and comes this way again.
      work = this.#workOf(thread);
      const input = store.inputs.get([work, id]);
      if (input?.kind === 'handled' && input.reason !== 'why') await asides.post(input);
      else if (input?.kind === 'handled' && incoming.type !== 'deleted')
        await explainer.explain(work, incoming.message);
      if (incoming.type !== 'posted') await privateParts.follow(id);
      return changed;
    } catch (error) {
      if (!hasCode(error, 'store_unreadable')) throw error;
      if (incoming.type === 'deleted' || !isAddressed(incoming.message) || store.inputs.has([work, id])) return false;
      await asides.post(handledInput(channel, incoming.message, 'set_aside', { markdown: NOTICES.setAside }));
      return false;
    }
  }

  #workOf(thread: Thread): string {
    return this.parts.store.links.get([thread.conversation, thread.thread])?.work ?? workIdOf(thread);
  }

  /** `moved`: the thread went to another Work while this waited in the mailbox, and it must follow. */
  async #admit(work: string, incoming: Incoming): Promise<boolean | 'moved'> {
    const { thread } = incoming.type === 'deleted' ? incoming : incoming.message;
    const circumstances = incoming.type === 'deleted' ? {} : await this.#circumstancesOf(work, incoming.message);
    const isCommand = incoming.type !== 'deleted' && commandIn(incoming.message.words, this.parts.assistantName);
    const goals = isCommand ? openGoalsFor(this.parts, work, incoming.message).map(({ id }) => id) : [];
    let [changed, hasMoved] = [false, false];
    const decide = () => {
      hasMoved = this.#workOf(thread) !== work;
      if (hasMoved) return undefined;
      const decision = new Admission(this.parts, work).decide(incoming, { ...circumstances, goals });
      if (decision === 'stray' && incoming.type !== 'deleted') this.#keepStray(incoming);
      changed = typeof decision === 'object';
      return typeof decision === 'object' ? decision : undefined;
    };
    const partners = (isCommand && isCommand.partners?.(this.parts.store)) || [];
    await this.parts.supervisor.change(work, decide, [...goals, ...partners]);
    if (hasMoved) return 'moved';
    if (incoming.type === 'deleted') this.#strays.delete(incoming.id);
    else if (isAddressed(incoming.message)) await this.#adoptStrays(incoming.message);
    return changed;
  }

  #circumstancesOf(work: string, message: Message): Circumstances | Promise<Circumstances> {
    const { author, direct, thread } = message;
    const outside = outsideTrial(this.parts.policy(), author, direct ? undefined : thread.conversation);
    if (outside) return isAddressed(message) || direct ? { barred: `trial_${outside}` } : { isOnlooker: true };
    return direct ? this.#inDirect(work, message) : {};
  }

  async #inDirect(work: string, message: Message): Promise<Circumstances> {
    const { store, supervisor } = this.parts;
    const barred = await this.#barOn(message);
    const isCommand = !message.fromApp && message.startsThread && commandIn(message.words, this.parts.assistantName);
    if (barred || !isCommand || store.inputs.has([work, message.id])) return { barred };
    // Each DM starts a thread of its own, and nobody goes into one to say "stop".
    const elsewhere: SpokenInput[] = [];
    for (const other of new Set(store.links.listIntact([message.thread.conversation]).map((link) => link.work))) {
      if (!store.unfinished.has([other])) continue;
      const obey = () => {
        const { change, pending } = new Admission(this.parts, other).obey(message);
        elsewhere.push(...pending);
        return change.events?.length ? change : undefined;
      };
      await supervisor.change(other, obey).catch((error: unknown) => {
        if (!hasCode(error, 'store_unreadable')) throw error;
      });
    }
    return { elsewhere };
  }

  async #barOn({ author, words }: Message): Promise<Circumstances['barred']> {
    const policy = this.parts.policy();
    const { allow } = policy.directMessages;
    if (author === policy.owner.account && commandIn(words, this.parts.assistantName)?.isForOwner) return undefined;
    if (allow !== TEAM) return allow.some((person) => person.account === author) ? undefined : 'redirected';
    const profile = await this.parts.channel.profile(author);
    if (!profile.ok) return 'unverified';
    return mayUseDirect(policy, profile.value) ? undefined : 'redirected';
  }

  #keepStray(arrival: Arrival): void {
    const { id, revision } = arrival.message;
    if (revision > (this.#strays.get(id)?.message.revision ?? 0)) this.#strays.set(id, arrival);
    const [oldest] = this.#strays.keys();
    if (oldest !== undefined && this.#strays.size > STRAYS_KEPT) this.#strays.delete(oldest);
  }

  /** Those from before the mention are not taken: they are read from the thread, as it is by then. */
  async #adoptStrays(mention: Message): Promise<void> {
    const { conversation, thread } = mention.thread;
    const own = [...this.#strays].filter(
      ([id, { message }]) =>
        message.thread.thread === thread &&
        message.thread.conversation === conversation &&
        (id === mention.id || (id > mention.id && message.at >= Math.floor(mention.revision / 1000))) &&
        message.at >= this.#gapEnd,
    );
    for (const [id, stray] of own.toSorted(([a], [b]) => (a < b ? -1 : 1))) {
      await this.accept(stray);
      this.#strays.delete(id);
    }
  }
}

/** From the thread's first message, so that two first events that race meet in one mailbox. */
function workIdOf({ conversation, thread }: Thread): string {
  return `w${digest(`${conversation} ${thread}`)}`;
}
