import { isDeepStrictEqual } from 'node:util';
import { dayOf } from '../dates.js';
import type { SandboxList, Shown } from '../sandbox/list.js';
import { refuse } from './act.js';

export interface TaskRow {
  id: string;
  title: string;
  done: boolean;
  assignees: string[];
  due?: string;
}

/** The sample List, as a visitor sees it and changes it by hand. Slack tells the runtime of no such change. */
export class TaskList {
  readonly #atStart: Map<string, Record<string, Shown>>;

  constructor(private readonly list: SandboxList) {
    this.#atStart = new Map(list.ids().map((id) => [id, list.read(id)]));
  }

  get shown(): { title: string; rows: TaskRow[] } {
    return { title: this.list.title, rows: this.list.ids().map((id) => rowOf(id, this.list.read(id))) };
  }

  /** Returns its title. */
  change(id: string, values: Record<string, Shown>): string {
    if (!this.list.ids().includes(id)) refuse('There is no such task.');
    this.list.change(id, values);
    return rowOf(id, this.list.read(id)).title;
  }

  /** Puts a task back as it was at the start. Returns its title, if it had changed. */
  reset(id: string): string | undefined {
    const [was, is] = [this.#atStart.get(id), this.list.read(id)];
    if (isDeepStrictEqual(was, is)) return undefined;
    return this.change(id, { ...Object.fromEntries(Object.keys(is).map((key) => [key, null])), ...was });
  }
}

function rowOf(id: string, { title, todo_completed, todo_assignee, todo_due_date }: Record<string, Shown>): TaskRow {
  return {
    id,
    title: typeof title === 'string' ? title : '',
    done: todo_completed === true,
    assignees: [todo_assignee ?? []].flat().map(String),
    due: typeof todo_due_date === 'string' ? dayOf(todo_due_date) : undefined,
  };
}
