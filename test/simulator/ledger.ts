import { EventEmitter } from 'node:events';
import { buttonsOn } from '../../src/sandbox/blocks.js';
import { SandboxList } from '../../src/sandbox/list.js';
import { TASK_COLUMNS } from '../../src/sandbox/sample-team.js';
import type { SandboxMessage, Workspace } from '../../src/sandbox/workspace.js';
import { ITEMS, isActive, type Values } from './lists.js';
import { markOf, yearOf } from './marks.js';
import type { Call } from './network.js';
import type { Said } from './people.js';
import type { Timeline } from './timeline.js';
import { BOOK } from './venue.js';
import { isTick, type Change, type Wishes } from './wishes.js';

export interface Write {
  call: Call;
  change: Change;
  values: Values;
  landedAt?: number;
}

export interface Card {
  conversation: string;
  /** As it was first shown. */
  message: SandboxMessage;
  sentAt: number;
  postedAt: number;
  changes: Change[];
  /** Those that reached the runtime. */
  presses: Press[];
  /** The last text that the runtime tried to put in its place. */
  closing?: { text: string; at: number };
}

export interface Press {
  card: Card;
  by: string;
  approves: boolean;
  at: number;
  ackedAt?: number;
}

interface Read {
  item: string;
  at: number;
  values: Values;
  /** It was part of a read of the whole List. */
  isListing: boolean;
}

/** What Slack and the venue saw of writes and cards. It keeps the record, and judges nothing. */
export class Ledger extends EventEmitter<{
  write: [Write];
  stray: [Call];
  card: [Card];
  listing: [];
  pressAcknowledged: [Press];
}> {
  readonly writes: Write[] = [];
  readonly cards: Card[] = [];
  readonly reads: Read[] = [];
  readonly handEdits: { item: string; at: number; values: Values }[] = [];
  /** The messages whose changes the confirmation has said yes to. */
  readonly confirmed = new Set<Said>();
  /** What the runtime has acknowledged of each message, and when. */
  readonly heard: { ts: string; of: 'message' | 'edit' | 'deletion'; madeAt: number; at: number }[] = [];
  readonly #presses = new Map<object, Press>();

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly wishes: Wishes,
  ) {
    super();
  }

  leaving(call: Call) {
    const { method, args } = call;
    const card = method === 'chat.update' && this.cards.find(({ message }) => message.ts === args.ts);
    if (card) card.closing = { text: args.text!, at: call.at };
    if (!isWrite(method)) return;
    const cells = JSON.parse(args.cells ?? args.initial_fields ?? '[]');
    const values = method === BOOK ? { title: args.text! } : valuesOf(cells);
    const change = this.#changeIn(values, cells[0]?.row_id);
    if (!change) return void this.emit('stray', call);
    this.writes.push({ call, change, values });
    this.emit('write', this.writes.at(-1)!);
  }

  landed(call: Call, body) {
    if (!body.ok) return;
    const { method, args } = call;
    const at = this.timeline.now;
    const write = this.writes.find((one) => one.call === call);
    if (write) write.landedAt = at;
    if (method === 'chat.postMessage') this.#posted(call, body.ts);
    if (!/^slackLists\.items\.(?:list|info)$/.test(method)) return;
    const list = this.workspace.list(args.list_id!);
    const isListing = args.id === undefined;
    for (const { id } of ITEMS.filter((item) => isActive(list, item.id) && (isListing || item.id === args.id)))
      this.reads.push({ item: id, at, values: list.read(id), isListing });
    if (isListing) this.emit('listing');
  }

  pressed(payload) {
    const card = this.cards.find(({ message }) => message.ts === payload.container.message_ts)!;
    const approves = payload.actions[0].text.text === 'Approve';
    card.presses.push({ card, by: payload.user.id, approves, at: this.timeline.now });
    this.#presses.set(payload, card.presses.at(-1)!);
  }

  acknowledged(payload) {
    const at = this.timeline.now;
    const press = this.#presses.get(payload);
    if (press) return void this.emit('pressAcknowledged', Object.assign(press, { ackedAt: at }));
    const { ts, event_ts, message, previous_message: before } = payload.event;
    const madeAt = Number(event_ts) * 1000;
    if (!before) this.heard.push({ ts, of: 'message', madeAt, at });
    else if (!message || message.subtype === 'tombstone')
      this.heard.push({ ts: before.ts, of: 'deletion', madeAt, at });
    else if (message.text !== before.text) this.heard.push({ ts: before.ts, of: 'edit', madeAt, at });
  }

  writesOf(change: Change) {
    return this.writes.filter((write) => write.change === change);
  }

  hasLanded(change: Change) {
    return this.writesOf(change).some(({ landedAt }) => landedAt !== undefined);
  }

  /** Each way that the runtime can have seen its item, when it prepared a change before that time. */
  basesOf({ item, said }: Change, before: number): Values[] {
    if (!item) return [{}];
    return this.reads
      .filter((read) => read.isListing && read.item === item.id && read.at >= said.at && read.at <= before)
      .map(({ values }) => values);
  }

  #changeIn({ title, notes, todo_due_date: due }: Values, item?: string) {
    const text = String(title ?? notes ?? '')
      .split('\n')
      .at(-1)!;
    return this.wishes.changes.find((change) => {
      if (text) return text.includes(markOf(change.number));
      return due ? String(due).startsWith(yearOf(change.number)) : isTick(change) && change.item!.id === item;
    });
  }

  #posted({ args, at: sentAt }: Call, ts: string) {
    const conversation = args.channel!;
    const message = structuredClone(this.workspace.posts(conversation).find((post) => post.ts === ts)!);
    if (buttonsOn(message).length === 0) return;
    const changes = this.wishes.changes.filter((change) => isShown(change, message.text));
    this.cards.push({ conversation, message, sentAt, postedAt: this.timeline.now, changes, presses: [] });
    this.emit('card', this.cards.at(-1)!);
  }
}

function isWrite(method: string) {
  return method === BOOK || /^slackLists\.items\.(?:update|create)$/.test(method);
}

/** A cell that is cleared reads as null. */
function valuesOf(cells): Values {
  const list = new SandboxList('F0', '', [...TASK_COLUMNS], () => 0);
  const id = list.add();
  for (const { row_id: _, column_id, ...cell } of cells) list.put(id, column_id, cell);
  const keys = cells.map(({ column_id }) => TASK_COLUMNS.find((column) => column.id === column_id)!.key);
  return Object.fromEntries(keys.map((key) => [key, list.read(id)[key] ?? null]));
}

function isShown(change: Change, text: string) {
  if (!isTick(change)) return new RegExp(`${markOf(change.number)}|Due: .*→ .*${yearOf(change.number)}`).test(text);
  return new RegExp(`${change.item!.title}.*\n+.*Completed: no → yes\n\n`).test(text);
}
