import { mayRead, type OwnerAccount, type OwnerRoom } from '../../persistence/handoff-records.js';
import type { Writes } from '../../persistence/store.js';
import type { Key } from '../../persistence/table.js';
import type { Read, Room } from '../channel.js';
import type { FeatureParts } from '../feature.js';

/** It is to be read again. */
type Retry = { afterMs?: number } | undefined;

/** The record of where the owner is. It is written only when it would change, and a failed read strikes its row out. */
export class Whereabouts {
  /** Each write waits for the one before, so that an older read cannot land on a newer. */
  #writing = Promise.resolve(true);
  #isClosed = false;

  constructor(private readonly parts: Pick<FeatureParts, 'store' | 'channel' | 'log' | 'policy'>) {}

  async readAccount(): Promise<Retry> {
    const { store, channel, policy } = this.parts;
    const { account } = policy().owner;
    const isAlone = await this.#write(() => this.#withoutOwnersBut(account));
    if (account === undefined) return isAlone ? undefined : {};
    const read = await channel.profile(account);
    const row: OwnerAccount | undefined = read.ok
      ? { account, standing: read.value.standing, deactivated: Boolean(read.value.deactivated), service: channel.self }
      : undefined;
    const writes: Writes = ({ owners }) => (row ? owners.put([account], row) : owners.remove([account]));
    const isKept = await this.#write(() => (isSame(store.owners.getIntact([account]), row) ? undefined : writes));
    return retryAfter(read, isAlone && isKept);
  }

  async readRoom(conversation: string): Promise<Retry> {
    const { channel, policy } = this.parts;
    if (policy().owner.account === undefined) return undefined;
    const read = await channel.audience(conversation);
    return retryAfter(read, await this.#noteRoom(conversation, read.ok ? read.value : undefined, true));
  }

  /** Only of someone whose name is kept already. If it fails, the next read of one of their rooms makes up for it. */
  readName(account: string): Promise<boolean> {
    const { store, channel, policy } = this.parts;
    const { account: owner = '' } = policy().owner;
    const known = store.ownerNames.getIntact([owner, account]);
    if (known === undefined) return Promise.resolve(true);
    // It is read before it joins the queue, so that a slow answer holds up no record of a departure.
    return channel.profile(account).then(
      (read) =>
        this.#write(() =>
          read.ok && read.value.name !== known
            ? ({ ownerNames }) => ownerNames.put([owner, account], read.value.name)
            : undefined,
        ),
      () => false,
    );
  }

  /** Takes in a read that someone else has made. Resolves with whether the record has it. */
  overhear(room: Room): Promise<boolean> {
    return this.#noteRoom(room.audience.conversation, room, false);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#writing;
  }

  /** An earlier owner's rows are no longer kept current, so they must not count if that owner returns. */
  #withoutOwnersBut(account: string | undefined): Writes | undefined {
    const { store } = this.parts;
    const isFormer = ([owner]: Key) => owner !== account;
    const [accounts, rooms] = [store.owners.keys([]).filter(isFormer), store.ownerRooms.keys([]).filter(isFormer)];
    if (accounts.length + rooms.length === 0) return undefined;
    return ({ owners, ownerRooms }) => {
      for (const [owner] of accounts) owners.remove([String(owner)]);
      for (const [owner, conversation] of rooms) ownerRooms.remove([String(owner), String(conversation)]);
    };
  }

  #noteRoom(conversation: string, room: Room | undefined, checksNames: boolean): Promise<boolean> {
    const { store, policy } = this.parts;
    const { account: owner } = policy().owner;
    if (owner === undefined) return Promise.resolve(true);
    const row: OwnerRoom | undefined = room && {
      conversation,
      name: room.name,
      open: room.audience.open,
      isMember: room.audience.readers.some(({ account }) => account === owner),
    };
    return this.#write(async () => {
      const isKnown = isSame(store.ownerRooms.getIntact([owner, conversation]), row);
      if (isKnown && !checksNames) return undefined;
      const account = store.owners.getIntact([owner]);
      const isOwners = row && (account ? mayRead(account, row) : row.isMember);
      const names = room && isOwners ? await this.#newNames(owner, room) : [];
      if (isKnown && names.length === 0) return undefined;
      return ({ ownerRooms, ownerNames }) => {
        if (row) ownerRooms.put([owner, conversation], row);
        else ownerRooms.remove([owner, conversation]);
        for (const { account: person, name } of names) ownerNames.put([owner, person], name);
      };
    });
  }

  /** The read of the room has just looked each of them up, so this asks the service nothing. */
  async #newNames(owner: string, { audience }: Room) {
    const { store, channel } = this.parts;
    const reads = await Promise.all(audience.readers.map(({ account }) => channel.profile(account)));
    return reads
      .flatMap((read) => (read.ok ? [read.value] : []))
      .filter(({ account, name }) => store.ownerNames.getIntact([owner, account]) !== name);
  }

  #write(decide: () => Writes | undefined | Promise<Writes | undefined>): Promise<boolean> {
    if (this.#isClosed) return Promise.resolve(true);
    return (this.#writing = this.#writing.then(async () => {
      try {
        const writes = await decide();
        if (writes) await this.parts.store.commit(writes);
        return true;
      } catch (error) {
        this.parts.log.error({ error }, "The owner's conversations could not be recorded for handoffs");
        return false;
      }
    }));
  }
}

function isSame(a: object | undefined, b: object | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function retryAfter(read: Read<unknown>, isKept: boolean): Retry {
  if (!read.ok && read.why !== 'gone') return { afterMs: read.retryAfterMs };
  return isKept ? undefined : {};
}
