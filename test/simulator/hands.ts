import { PEOPLE } from '../../src/sandbox/sample-team.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Card, Ledger } from './ledger.js';
import { isActive, ITEMS, STATUSES, TEAM, type Item, type Values } from './lists.js';
import type { People } from './people.js';
import type { Timeline } from './timeline.js';

const DELAYS_MS = [1, 40, 800, 6000, 30_000];

/** What people do without the assistant's help: they press its buttons and edit items, at the worst moments. */
export class Hands {
  /** What they have still to do. */
  pending = 0;
  /** Called as a press leaves. */
  onPress = () => {};

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly ledger: Ledger,
  ) {
    ledger.on('card', (card) => this.#see(card));
    ledger.on('write', ({ change: { item } }) => item && timeline.chance(0.12) && this.#later(() => this.#edit(item)));
    ledger.on('listing', () => timeline.chance(0.12) && this.#later(() => this.#edit(timeline.pick(ITEMS))));
  }

  /** Always on the card as it was first shown, since a screen may not have caught up. */
  press({ conversation, message, changes }: Card) {
    const { timeline, workspace } = this;
    const present = TEAM.filter((account) => workspace.conversation(conversation).members.includes(account));
    const mentioned = present.filter((account) => message.text.includes(`<@${account}>`));
    const others = [PEOPLE.founder, changes[0]?.said.author, timeline.pick(present), timeline.pick(present)];
    const meant = timeline.pick(mentioned.length > 0 && timeline.chance(0.55) ? mentioned : others);
    const by = present.find((account) => account === meant) ?? present[0]!;
    const label = timeline.chance(0.8) ? 'Approve' : 'Reject';
    timeline.note(`${by} presses ${label} on ${message.ts}`);
    workspace.press(conversation, message, by, label);
    if (timeline.chance(0.2)) workspace.press(conversation, message, by, label);
    this.onPress();
  }

  #see(card: Card) {
    const { timeline, people } = this;
    for (let presses = timeline.pick([0, 1, 2, 2, 3]); presses > 0; presses -= 1) this.#later(() => this.press(card));
    const [change] = card.changes;
    if (change?.item && timeline.chance(0.15)) this.#later(() => this.#edit(change.item!));
    if (change && timeline.chance(0.1)) this.#later(() => people.reconsider(change.said));
    if (change && timeline.chance(0.2)) this.#later(() => people.widen(change.said.conversation));
  }

  #edit({ list: id, id: item }: Item) {
    const { timeline } = this;
    const list = this.workspace.list(id);
    if (!isActive(list, item)) return;
    const { todo_completed, notes } = list.read(item);
    const values = timeline.pick<Values>([
      { todo_assignee: [timeline.pick(TEAM)] },
      { todo_assignee: [timeline.pick(TEAM)] },
      { todo_completed: todo_completed ? null : true },
      { todo_due_date: `2028-03-${timeline.between(10, 28)}` },
      { status: timeline.pick(STATUSES) },
      { notes: `${String(notes)} More.` },
    ]);
    const isRemoved = timeline.chance(0.06);
    timeline.note(`by hand, ${item}: ${isRemoved ? 'removed' : JSON.stringify(values)}`);
    if (isRemoved) list.remove(item);
    else list.change(item, values);
    this.ledger.handEdits.push({ item, at: timeline.now, values });
  }

  #later(action: () => void) {
    this.pending += 1;
    this.timeline.after(this.timeline.pick(DELAYS_MS), () => {
      this.pending -= 1;
      action();
    });
  }
}
