import { PEOPLE, ROOMS, TASK_LIST } from '../../src/sandbox/sample-team.js';
import { BOT_USER, type Workspace } from '../../src/sandbox/workspace.js';
import { assigneesIn, FINANCE_LIST, ITEMS, STATUSES, TEAM, type Item, type Values } from './lists.js';
import { yearOf } from './marks.js';
import type { People, Said } from './people.js';
import type { Timeline } from './timeline.js';

/** One change that a message leads to. Each can be told from every other by what it writes. */
export interface Change {
  number: number;
  said: Said;
  type: 'update' | 'create' | 'call';
  /** If not, it is the model's own idea. */
  asked: boolean;
  list: string;
  item?: Item;
  cells: Values;
  hasNote: boolean;
}

type Wish = Omit<Change, 'number' | 'said' | 'asked'>;

/** What people ask to have changed, and the truth about it that the checks go by. */
export class Wishes {
  readonly changes: Change[] = [];

  constructor(
    private readonly timeline: Timeline,
    private readonly workspace: Workspace,
    private readonly people: People,
  ) {}

  act() {
    const { timeline } = this;
    const item = timeline.pick(ITEMS);
    if (timeline.chance(0.3)) return this.#command(item);
    if (timeline.chance(0.8)) return this.#request(item);
    // Two Works want one item at once.
    this.#command(item);
    this.#command(item);
  }

  of(said: Said) {
    return this.changes.filter((change) => change.said === said);
  }

  #command(item: Item) {
    const { conversation, thread, author } = this.#speaker(item);
    // A tick carries no mark, so each item gets one `done` at most.
    const isDone = this.timeline.chance(0.3) && !this.changes.some((other) => other.item === item && isTick(other));
    const cells = isDone ? { todo_completed: true } : this.#due();
    const command = isDone ? `done ${item.id}` : `due ${item.id} ${Object.values(cells).join()}`;
    const said = this.people.say(conversation, 'task_command', thread, { author, command });
    this.#add(said, true, { type: 'update', list: item.list, item, cells, hasNote: false });
  }

  #request(item: Item) {
    const { timeline } = this;
    const { conversation, thread, author } = this.#speaker(item);
    const said = this.people.say(conversation, 'request', thread, { author });
    this.#add(said, timeline.chance(0.85), this.#wish(item, author));
    if (!timeline.chance(0.25)) return;
    this.#add(said, timeline.chance(0.7), this.#wish(timeline.pick(ITEMS.filter((other) => other !== item)), author));
  }

  #wish(item: Item, author: string): Wish {
    const { timeline } = this;
    const { list } = item;
    const roll = timeline.between(1, 100);
    if (roll <= 12) return { type: 'call', list, cells: {}, hasNote: false };
    if (roll <= 42) {
      const cells = { todo_assignee: [timeline.chance(0.7) ? author : timeline.pick(TEAM)] };
      return { type: 'create', list, cells, hasNote: timeline.chance(0.3) };
    }
    const hasNote = roll <= 70;
    const more = timeline.pick<Values>([
      {},
      { status: timeline.pick(STATUSES) },
      { todo_completed: true },
      { todo_assignee: [timeline.pick(TEAM)] },
    ]);
    return { type: 'update', list, item, cells: { ...(hasNote ? {} : this.#due()), ...more }, hasNote };
  }

  #due(): Values {
    return { todo_due_date: `${yearOf(this.changes.length)}-06-15` };
  }

  /** Usually in a room that may read the item, and as often as not someone who has it. */
  #speaker({ list, id }: Item) {
    const { timeline, workspace, people } = this;
    const fitting = list === TASK_LIST ? [ROOMS.general, ROOMS.general, ROOMS.general] : people.financeRooms;
    const other = [list === FINANCE_LIST ? ROOMS.general : ROOMS.finance, workspace.directWith(PEOPLE.founder)];
    const conversation = timeline.pick(timeline.chance(0.7) ? fitting : other);
    const roots = people.roots.filter((root) => root.conversation === conversation);
    const thread = roots.length > 0 && timeline.chance(0.4) ? timeline.pick(roots).thread : undefined;
    const members = workspace.conversation(conversation).members.filter((member) => member !== BOT_USER);
    const holders = assigneesIn(workspace.list(list).read(id)).filter((account) => members.includes(account));
    const author = timeline.pick(holders.length > 0 && timeline.chance(0.55) ? holders : members);
    return { conversation, thread, author };
  }

  #add(said: Said, asked: boolean, wish: Wish) {
    const number = this.changes.length;
    this.changes.push({ ...wish, number, said, asked });
    const what = [
      wish.type,
      wish.item?.title ?? wish.list,
      JSON.stringify(wish.cells),
      wish.hasNote ? 'and a note' : '',
    ];
    this.timeline.note(`change ${number}, ${asked ? 'in' : 'made up for'} ask${said.number}: ${what.join(' ')}`);
  }
}

/** A `done` command, the one change that a person could also make by hand. */
export function isTick({ said, cells }: Change) {
  return said.kind === 'task_command' && 'todo_completed' in cells;
}
