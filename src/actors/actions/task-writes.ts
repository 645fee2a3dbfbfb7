// One write to a List: the read before it, and the reads that show what came of it.
import type { Claim, TaskCreation, TaskUpdate, WriteReceipt } from '../../persistence/action-records.js';
import { WRITES } from '../../wording/actions.js';
import { isDone, versionOf, type ListEntry, type ListRead, type Lists, type ListWrite, type Task } from '../lists.js';
import { differences, NO_CELLS, timesNoted, wordsIn } from './action.js';
import { settled, type Progress, type Sighting, type Write } from './write.js';

export class TaskWrite implements Write {
  readonly #note?: string;

  constructor(
    private readonly lists: Lists,
    private readonly entry: ListEntry,
    private readonly action: TaskUpdate | TaskCreation,
    private readonly signal: AbortSignal,
  ) {
    this.#note = action.note && wordsIn(action.note);
  }

  /**
   * Reads, writes, reads back. Slack has no "only if unchanged", so a change that lands between the read and the write
   * is not stopped.
   */
  async attempt(isRetry: boolean, claim: () => Promise<boolean>): Promise<Progress | 'called_off'> {
    const ready = await this.#ready(isRetry);
    if (typeof ready !== 'function') return ready;
    if (!(await claim())) return 'called_off';
    const written = await ready();
    if (written.type === 'refused') return settled({ result: 'refused', problem: WRITES.refused(written.code) });
    if (written.type !== 'accepted') return written;
    const read = await this.#readBack(written.item);
    return read.type === 'settled' ? read : { type: 'unknown', accepted: written.item };
  }

  async look({ accepted }: Claim): Promise<Sighting> {
    const { action, lists, entry } = this;
    if (accepted) return this.#readBack(accepted);
    if (action.type === 'create') {
      const twin = await this.#twin(action);
      if (!twin.ok) return { type: 'cannot_tell', cause: twin };
      // Someone may have renamed it, so a second one is never made.
      return twin.value.task ? seen('done', twin.value.task) : { type: 'unseen', ifStillSo: { result: 'unknown' } };
    }
    const read = await lists.item(entry, action.item);
    if (!read.ok) return { type: 'cannot_tell', cause: read };
    if (!read.value) return settled({ result: 'gone' });
    const { task } = read.value;
    if (this.#hasLanded(action, task)) return seen('done', task);
    const isOld = differences(task.cells, action.before).every((name) => action.cells[name] === undefined);
    const hasNote = this.#hasNote(task) && versionOf(task) !== action.version;
    return { type: 'unseen', ifStillSo: isOld && !hasNote ? undefined : seen('conflict', task).receipt };
  }

  /** The request to make, or why none is to be made. */
  async #ready(isRetry: boolean): Promise<Progress | (() => Promise<ListWrite>)> {
    const { action, lists, entry } = this;
    const edit = { cells: action.cells, note: this.#note };
    if (action.type === 'create') {
      const twin = await this.#twin(action);
      if (!twin.ok) return unread(twin);
      const { layout, task } = twin.value;
      return task
        ? this.#alreadyThere(task)
        : () => lists.create(entry, layout, { ...edit, title: wordsIn(action.title) });
    }
    const read = await lists.item(entry, action.item);
    if (!read.ok) return unread(read);
    const item = read.value;
    if (!item) return settled({ result: 'gone' });
    if (versionOf(item.task) === action.version) return () => lists.update(entry, item, edit);
    if (this.#hasLanded(action, item.task)) return seen(isRetry ? 'done' : 'already', item.task);
    // The first try may have landed, and been changed since.
    return seen(isRetry ? 'conflict' : 'changed', item.task);
  }

  #alreadyThere(twin: Task): Progress {
    const note = this.#note && !this.#hasNote(twin) ? (['notes'] as const) : [];
    const lacks = [...differences(twin.cells, this.action.cells), ...note];
    return settled({ ...seen('already', twin).receipt, ...(lacks.length > 0 && { lacks }) });
  }

  /** Every typed cell is compared, so that a reassignment in the unguarded moment is reported too. */
  async #readBack(item: string): Promise<Exclude<Sighting, { type: 'unseen' }>> {
    const { action } = this;
    const read = await this.lists.item(this.entry, item);
    if (!read.ok) return { type: 'cannot_tell', cause: read };
    if (!read.value) return settled({ result: 'gone', item });
    const { task } = read.value;
    const expected = action.type === 'update' ? { ...action.before, ...action.cells } : action.cells;
    const isAsWritten = differences(task.cells, expected).length === 0 && (!this.#note || this.#hasNote(task));
    const isRenamed = action.type === 'create' && action.isUnique && !hasTitle(task, action);
    return seen(isAsWritten && !isRenamed ? 'done' : 'differs', task);
  }

  /** An open task of the same name, people and date. There was none just before the request, so one now is ours. */
  async #twin(action: TaskCreation) {
    const read = await this.lists.read(this.entry, this.signal);
    if (!read.ok) return read;
    const { layout, tasks } = read.value;
    const { assignees, due } = { ...NO_CELLS, ...action.cells };
    const isAlike = ({ cells }: Task) => !isDone(layout, cells) && differences(cells, { assignees, due }).length === 0;
    const task = tasks.find((one) => hasTitle(one, action) && (action.isUnique ?? isAlike(one)));
    return { ok: true, value: { layout, task } } as const;
  }

  #hasLanded({ cells, version, note }: TaskUpdate, task: Task): boolean {
    return versionOf(task) !== version && differences(task.cells, cells).length === 0 && (!note || this.#hasNote(task));
  }

  /** Anywhere, since a colleague may have written below it. */
  #hasNote({ notes }: Task): boolean {
    const before = this.action.type === 'update' ? (this.action.noted ?? 0) : 0;
    return timesNoted(notes, this.#note ?? '') > before;
  }
}

function hasTitle(task: Task, action: TaskCreation): boolean {
  const title = wordsIn(action.title).toLowerCase();
  return title !== '' && task.title.trim().toLowerCase() === title;
}

function seen(result: WriteReceipt['result'], { id, cells }: Task) {
  return settled({ result, item: id, readBack: cells });
}

function unread(failure: Extract<ListRead<never>, { ok: false }>): Progress {
  if (failure.why !== 'gone') return { type: 'retry_later', cause: failure };
  return settled({ result: 'refused', problem: failure.problem ?? WRITES.refused(failure.code) });
}
