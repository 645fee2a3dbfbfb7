import { Gate, type Labelled } from '../access/gate.js';
import { conversationLabel, permits, union, type Clearance, type Label } from '../access/labels.js';
import { labelsHeldBy } from '../access/policy.js';
import { withLists } from '../actors/actions/list-evidence.js';
import type { Sources } from '../actors/sources.js';
import type { Config } from '../config/config.js';
import { ThreadworkError } from '../errors.js';
import { mayRead, type OwnerAccount } from '../persistence/handoff-records.js';
import type { ReadTables } from '../persistence/store.js';
import { permalink } from '../slack/links.js';
import { plainText } from '../slack/messages.js';
import { REFUSALS } from '../wording/handoffs.js';
import type { Person } from './handoff.js';

export type Settings = Pick<Config, 'name' | 'policy' | 'lists'>;

/** What the owner may read at one fetch: labels by the configuration, and conversations by the runtime's record. */
export class OwnerSight {
  readonly owner: string;
  readonly clearance: Clearance;
  /** The name of each conversation that the owner may read. */
  readonly rooms: ReadonlyMap<string, string>;
  readonly sources: Sources;
  readonly #account: OwnerAccount;

  /** Throws if it is not known what the owner may read. */
  constructor(
    readonly store: ReadTables,
    readonly settings: Settings,
    sources: Sources,
  ) {
    const { policy, lists } = settings;
    const { account: owner, name } = policy.owner;
    if (policy.suspended) throw new ThreadworkError('bad_config', REFUSALS.broken);
    if (owner === undefined) throw new ThreadworkError('bad_config', REFUSALS.unbound(name));
    const account = store.owners.getIntact([owner]);
    if (!account || account.deactivated)
      throw new ThreadworkError('not_found', account ? REFUSALS.deactivated : REFUSALS.unconfirmed);
    const rooms = store.ownerRooms.listIntact([owner]).filter((room) => mayRead(account, room));
    this.owner = owner;
    this.#account = account;
    this.rooms = new Map(rooms.map((room) => [room.conversation, room.name]));
    this.clearance = union(labelsHeldBy(policy, account), [...this.rooms.keys()].map(conversationLabel));
    this.sources = withLists(
      sources,
      () => lists,
      () => policy,
    );
  }

  permits(labels: readonly Label[]): boolean {
    return permits(this.clearance, labels);
  }

  /** The part of a room's clearance that the owner has too. Passages are cut for a clearance, so they are looked for in this. */
  within(clearance: Clearance): Clearance {
    return clearance.filter((label) => this.clearance.includes(label));
  }

  admit<T>(item: Labelled<T> | undefined): T | undefined {
    return item && new Gate(this.clearance).admit(item);
  }

  plain(markup: string): string {
    return plainText(markup, (account) => this.person(account).name ?? account);
  }

  person(id: string): Person {
    const { name: assistant, policy } = this.settings;
    if (id === this.#account.service?.account) return { id, name: assistant };
    const known = this.store.ownerNames.getIntact([this.owner, id]);
    return { id, name: known ?? policy.people.find(({ account }) => account === id)?.name };
  }

  link(conversation: string, message: string, thread?: string): string | undefined {
    const { service } = this.#account;
    return service && permalink(service, { conversation, message, thread: thread === message ? undefined : thread });
  }
}
