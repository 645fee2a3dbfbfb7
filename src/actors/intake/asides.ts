import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { Log } from '../../log.js';
import type { HandledInput } from '../../persistence/input-records.js';
import type { Destination } from '../../persistence/records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { NOTICES } from '../../wording/notices.js';
import type { Channel, Reply } from '../channel.js';
import { causeOf, noticeEffect, noticeText } from '../delivery/effects.js';
import type { Supervisor } from '../hosting/supervisor.js';
import { routeOf } from '../personal/conversation.js';

const PREFIX = 'n';

export function isAside(work: string): boolean {
  return work.startsWith(PREFIX);
}

/** The Work that posts an input's notice. */
export function asideOf(input: Pick<HandledInput, 'id' | 'sharedBy' | 'reason' | 'digest'>): string {
  return PREFIX + digest(`${input.sharedBy ?? input.id} ${nameOf(input)}`);
}

/** Whether the owner has ever been told that this Work was set aside. */
export function wasSetAside({ works }: ReadTables, work: string): boolean {
  return works.has([asideOf(ownersNoticeOf(work))]);
}

function ownersNoticeOf(work: string) {
  return { id: `${work}/owner`, reason: 'set_aside' } as const;
}

function nameOf(input: Pick<HandledInput, 'reason' | 'digest'>): string {
  return [input.reason, input.digest].filter(Boolean).join('-');
}

interface AsideParts {
  store: ReadTables;
  supervisor: Supervisor;
  channel: Channel;
  clock: Clock;
  log: Log;
  policy: () => Policy;
}

/** Notices that must not wait in a thread's queue. Each is a small Work of its own, so it too is posted once. */
export class Asides {
  constructor(private readonly parts: AsideParts) {}

  /** Resolves once the notice is on record, in one commit with `more`. Posting the same one again does nothing. */
  post(input: HandledInput, more?: Writes): Promise<void> {
    const { store, supervisor } = this.parts;
    const work = asideOf(input);
    const effect = noticeEffect(causeOf(input), nameOf(input), input.notice);
    return supervisor.change(work, () => {
      if (store.works.get([work])) return undefined;
      return {
        events: [{ type: 'notice', input: input.id, effects: [effect.key] }],
        writes(tables) {
          tables.inputs.put([work, input.id], input);
          tables.effects.put([work, input.id, effect.key], effect);
          more?.(tables);
        },
      };
    });
  }

  /** A notice that no message brings. It is posted once for each `id`. */
  tell(
    id: string,
    reason: HandledInput['reason'],
    author: string,
    destination: Destination,
    notice: Reply,
    more?: Writes,
  ) {
    const { channel, clock } = this.parts;
    const said = { id, author, destination, at: clock.now(), revision: 0 };
    return this.post({ ...said, kind: 'handled', reason, notice: noticeText(channel, notice) }, more);
  }

  /** Tells the owner, and whoever was waiting in the Work's thread. Never rejects. */
  async reportSetAside(work: string): Promise<void> {
    const { store, log, policy } = this.parts;
    const owner = policy().owner.account;
    const tell = (id: string, author: string, destination: Destination, markdown: string) =>
      this.tell(id, 'set_aside', author, destination, { markdown });
    try {
      // A damaged notice gets no notice of its own, or there might be no end to them.
      if (isAside(work)) return;
      if (owner) await tell(ownersNoticeOf(work).id, owner, { person: owner }, NOTICES.setAsideToOwner(work));
      const last = store.inputs.listIntact([work]).findLast((input) => 'text' in input);
      // The owner's agent speaks for its own threads.
      if (last && store.unfinished.get([work]) && !routeOf(last.destination))
        await tell(`${work}/thread`, last.author, last.destination, NOTICES.setAside);
    } catch (error) {
      log.error({ work, error }, 'A Work that was set aside could not be reported');
    }
  }
}
