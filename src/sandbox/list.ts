import { z } from 'zod';

export interface ListColumn {
  id: string;
  key: string;
  name: string;
  type: string;
  is_primary_column?: boolean;
  options?: { format?: string; choices?: { value: string; label: string }[] };
}

/** A cell's typed value as the API carries it, such as `{ user: ['U1'] }`. */
export type Cell = Record<string, unknown>;

/** A cell as a person sees it: text, a tick, YYYY-MM-DD, an option's label, or accounts. `null` clears it. */
export type Shown = string | number | boolean | readonly string[] | null;

export interface ListItem {
  id: string;
  /** By column ID. An unset cell is absent. */
  cells: Map<string, Cell>;
  state: 'active' | 'archived' | 'deleted';
  createdAt: number;
  updatedAt: number;
}

const KINDS: Partial<Record<string, string>> = {
  text: 'rich_text',
  todo_assignee: 'user',
  assignee: 'user',
  todo_completed: 'checkbox',
  completed: 'checkbox',
  todo_due_date: 'date',
  due_date: 'date',
  multi_select: 'select',
};

/** The field that carries this column's values. */
export function kindOf({ type }: ListColumn): string {
  return KINDS[type] ?? type;
}

/** A Slack List, and what people can do to it. Its methods name columns by key. */
export class SandboxList {
  readonly items = new Map<string, ListItem>();
  /** How it is shared with the assistant. */
  access: 'write' | 'read' | 'none' = 'write';
  /** What the assistant has shared it with, by account or channel: `read`, `write` or `owner`. */
  readonly shares = new Map<string, string>();

  constructor(
    readonly id: string,
    public title: string,
    public columns: ListColumn[],
    private readonly now: () => number,
  ) {}

  /** Returns the new item's ID. */
  add(values: Record<string, Shown> = {}, id = `Rec${this.id.slice(1)}${this.items.size + 1}`): string {
    this.items.set(id, { id, cells: new Map(), state: 'active', createdAt: this.now(), updatedAt: this.now() });
    this.change(id, values);
    return id;
  }

  change(id: string, values: Record<string, Shown>): void {
    for (const [key, value] of Object.entries(values)) {
      const column = this.columns.find((one) => one.key === key);
      if (!column) throw new Error(`The List ${this.id} has no column ${key}`);
      this.put(id, column.id, value === null || value === '' ? {} : cellOf(column, value));
    }
  }

  /** Sets a cell to exactly this, unchecked. */
  put(id: string, column: string, cell: Cell): void {
    const item = this.#item(id);
    if (Object.values(cell).flat().length === 0) item.cells.delete(column);
    else item.cells.set(column, cell);
    item.updatedAt = this.now();
  }

  /** An item's set cells. */
  read(id: string): Record<string, Shown> {
    const { cells } = this.#item(id);
    return Object.fromEntries(
      this.columns.flatMap((column) => {
        const cell = cells.get(column.id);
        return cell ? [[column.key, shownOf(column, cell)]] : [];
      }),
    );
  }

  /** The items that are neither archived nor deleted, oldest first. */
  ids(): string[] {
    return [...this.items.values()].filter(({ state }) => state === 'active').map(({ id }) => id);
  }

  archive(id: string): void {
    this.#item(id).state = 'archived';
  }

  remove(id: string): void {
    this.#item(id).state = 'deleted';
  }

  #item(id: string): ListItem {
    const item = this.items.get(id);
    if (!item) throw new Error(`The List ${this.id} has no item ${id}`);
    return item;
  }
}

function cellOf(column: ListColumn, value: NonNullable<Shown>): Cell {
  const kind = kindOf(column);
  if (kind === 'checkbox') return { checkbox: value };
  if (kind === 'rich_text') {
    const section = { type: 'rich_text_section', elements: [{ type: 'text', text: value }] };
    return { rich_text: [{ type: 'rich_text', elements: [section] }] };
  }
  if (kind !== 'select') return { [kind]: [value].flat() };
  const select = [value].flat().map((label) => {
    const choice = column.options?.choices?.find((one) => one.label === label);
    if (!choice) throw new Error(`The column ${column.key} has no option ${String(label)}`);
    return choice.value;
  });
  return { select };
}

function shownOf(column: ListColumn, cell: Cell): Shown {
  const kind = kindOf(column);
  if (kind === 'checkbox') return [cell.checkbox].flat()[0] === true;
  if (kind === 'rich_text') return textIn(cell.rich_text);
  const labelOf = (value: unknown) => column.options?.choices?.find((one) => one.value === value)?.label;
  const all = [cell[kind]].flat().map((value) => labelOf(value) ?? String(value));
  return kind === 'user' || column.type === 'multi_select' ? all : all.join(', ');
}

const Node = z.object({ type: z.string(), text: z.string().optional(), elements: z.unknown().optional() });

export function textIn(nodes: unknown): string {
  const all = z.array(Node).safeParse(nodes).data ?? [];
  const areBlocks = all.some(({ type }) => type.startsWith('rich_text'));
  return all.map(({ text, elements }) => text ?? textIn(elements)).join(areBlocks ? '\n' : '');
}
