import { z } from 'zod';
import { holdsBankDetails } from '../access/bank-details.js';
import { Labelled, type Gate } from '../access/gate.js';
import { permits, union, type Clearance, type Label } from '../access/labels.js';
import { freeTextOf, itemTarget, targetOf, wordsIn } from '../actors/actions/action.js';
import { namesOf } from '../actors/names.js';
import type { Readers } from '../actors/scope/readers.js';
import type { Cells, TaskCreation, TaskUpdate } from '../persistence/action-records.js';
import type { ReadTables } from '../persistence/store.js';
import { printable } from '../text.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import { TASK_RESULTS, TASK_TOOLS } from '../wording/task-prompts.js';
import { TASKS } from '../wording/tasks.js';
import { accountsFor } from './assignees.js';
import { listsFor, readBoard, type Board, type BoardParts, type SeenList } from './task-board.js';
import { cellsFor, updateOf, type Wish } from './task-changes.js';
import { defineTool, type Tool, type ToolContext, type ToolResult, type Toolset } from './tool.js';

const TASKS_PER_PAGE = 100;
const NOTE_CHARS = 500;

const words = (limit: number) => z.string().max(limit);
const Fields = z.object({
  due_date: words(60).nullish().describe(TASK_TOOLS.dueDate),
  status: words(200).nullish().describe(TASK_TOOLS.status),
  assignees: z.array(words(100)).max(10).nullish().describe(TASK_TOOLS.assignees),
  note: words(NOTE_CHARS).nullish().describe(TASK_TOOLS.note),
});
type Fields = z.infer<typeof Fields> & Pick<Wish, 'completed'>;

const Listing = z.object({ containing: words(200).nullish(), page: z.int().min(1).nullish() });
const Update = z.object({ task_id: words(100), completed: z.boolean().nullish(), ...Fields.shape });
const Creation = z.object({ title: words(200).regex(/\S/), list: words(200).nullish(), ...Fields.shape });

interface TaskParts extends BoardParts {
  store: ReadTables;
  readers: Readers;
}

/** Offered only where some List may be read, so that a forbidden List looks like none. */
export class TaskTools implements Toolset {
  /** A turn changes tasks as it was shown them. Whether they are still so is checked just before the write. */
  readonly #boards = new WeakMap<Gate, Board>();
  readonly #tools: Tool[];

  constructor(private readonly parts: TaskParts) {
    this.#tools = [
      defineTool({ name: 'list_tasks', description: TASK_TOOLS.list, input: Listing, run: this.#list.bind(this) }),
      preparing({ name: 'update_task', description: TASK_TOOLS.update, input: Update, run: this.#update.bind(this) }),
      preparing({ name: 'create_task', description: TASK_TOOLS.create, input: Creation, run: this.#create.bind(this) }),
    ];
  }

  offeredTo(clearance: Clearance): Promise<Tool[]> {
    return Promise.resolve(listsFor(this.parts, clearance).length > 0 ? this.#tools : []);
  }

  async #list({ containing, page }: z.infer<typeof Listing>, context: ToolContext): Promise<ToolResult> {
    const { lists, tasks, problems } = await this.#board(context);
    context.notes.gaps.push(...problems);
    const nameOf = await namesOf(
      this.parts.channel,
      tasks.flatMap(({ cells }) => cells.assignees),
    );
    const wanted = containing?.trim().toLowerCase() ?? '';
    const found = tasks.filter(({ title, notes, cells }) =>
      [title, notes, ...cells.assignees.map(nameOf)].some((text) => text.toLowerCase().includes(wanted)),
    );
    const pages = Math.max(1, Math.ceil(found.length / TASKS_PER_PAGE));
    const shown = Math.min(page ?? 1, pages);
    const part = found.slice((shown - 1) * TASKS_PER_PAGE, shown * TASKS_PER_PAGE);
    return TASK_RESULTS.board({ lists, tasks: part, problems }, { nameOf, asker: context.asked.author, shown, pages });
  }

  async #update({ task_id: id, ...fields }: z.infer<typeof Update>, context: ToolContext): Promise<ToolResult> {
    const { gate, notes } = context;
    const note = this.#freeText(fields.note, gate.labels);
    const board = await this.#board(context);
    const task = board.tasks.find((one) => one.id === id.trim());
    if (!task) return missing(board, TASK_RESULTS.noTask, context);
    const target = itemTarget(task.list.entry.id, task.id);
    const cells = await this.#cells(task.list, fields, board, context);
    if ('problem' in cells) return mendable(target, cells.problem, context);

    const so = this.#withEarlier(target, cells, note, context);
    if ('problem' in so) return mendable(target, so.problem, context);
    const action = updateOf(task, so.cells, so.note);
    if (action) return this.#prepare(task.list, action, context);
    notes.changes.remove(target);
    return TASK_RESULTS.alreadySo;
  }

  async #create({ list: name, ...fields }: z.infer<typeof Creation>, context: ToolContext): Promise<ToolResult> {
    const { labels } = context.gate;
    const [title, note] = [this.#freeText(fields.title, labels), this.#freeText(fields.note, labels)];
    const board = await this.#board(context);
    const wanted = name?.trim().toLowerCase();
    const named = ({ layout, evidence }: SeenList) => [layout.name, evidence.source].map((one) => one.toLowerCase());
    const [list, second] = board.lists.filter((one) =>
      wanted ? named(one).includes(wanted) : !one.entry.isForRepairs || board.lists.length === 1,
    );
    const isAmbiguous = second !== undefined || (!wanted && board.problems.length > 0);
    if (!list || !title || isAmbiguous) return missing(board, TASK_RESULTS.whichList(board.lists), context);
    const assignees = fields.assignees?.length || !list.layout.columns.assignees ? fields.assignees : ['me'];
    const cells = await this.#cells(list, { ...fields, assignees }, board, context);
    // A mended call may have another date or assignee, and so another target.
    const subject = `new ${wordsIn(title).toLowerCase()}`;
    if ('problem' in cells) return mendable(subject, cells.problem, context);

    const action = { type: 'create', list: list.entry.id, evidence: list.evidence, title, cells } as const;
    const so = this.#withEarlier(targetOf(action), cells, note, context);
    if ('problem' in so) return mendable(subject, so.problem, context);
    context.notes.changes.mend(subject);
    return this.#prepare(list, { ...action, ...so }, context);
  }

  /** A second call for one task adds to the first. */
  #withEarlier(
    target: string,
    cells: Partial<Cells>,
    note: Labelled<string> | undefined,
    { notes }: ToolContext,
  ): Pick<TaskUpdate, 'cells' | 'note'> | { problem: string } {
    const earlier = notes.changes.get(target);
    if (!earlier || earlier.type === 'call') return { cells, note };
    const all = { ...earlier.cells, ...cells };
    if (!note || !earlier.note) return { cells: all, note: note ?? earlier.note };
    const [first, second] = [wordsIn(earlier.note), wordsIn(note)];
    const joined = `${second} `.startsWith(`${first} `) ? second : `${first} ${second}`;
    if (joined.length > NOTE_CHARS) return { problem: TASK_RESULTS.notesTooLong(NOTE_CHARS) };
    return { cells: all, note: this.#freeText(joined, union(earlier.note.labels, note.labels)) };
  }

  async #prepare(list: SeenList, action: TaskUpdate | TaskCreation, context: ToolContext): Promise<ToolResult> {
    const { asked, gate, notes } = context;
    const labels = union(...freeTextOf(action).map((text) => text.labels));
    if (labels.length > 0) {
      const readable = await this.parts.readers.ofHolders(list.entry.label, asked.author, labels);
      if (!readable.ok || !permits(readable.value, labels) || !permits(gate.clearance, labels)) {
        const refusal = readable.ok ? TASKS.widerReaders(list.layout) : TASKS.readersUnknown(list.layout);
        notes.changes.fail(refusal);
        return TASK_RESULTS.refused(refusal);
      }
    }
    const bar = notes.changes.add(targetOf(action), action);
    return bar ? TOOL_RESULTS.barred(bar) : TOOL_RESULTS.prepared;
  }

  async #cells(
    { layout }: SeenList,
    { completed, due_date: due, status, assignees: names, note }: Fields,
    { tasks }: Board,
    context: ToolContext,
  ): Promise<Partial<Cells> | { problem: string }> {
    const asker = await this.parts.channel.profile(context.asked.author);
    if (!asker.ok) return { problem: TASKS.unreadable };
    const assignees = names?.length ? await accountsFor(this.parts, names, tasks, context) : undefined;
    if (assignees && 'problem' in assignees) return assignees;
    const wish = { completed, due, status, assignees, hasNote: Boolean(note?.trim()) };
    return cellsFor(layout, wish, { at: context.asked.at, timeZone: asker.value.timeZone });
  }

  /** It carries the labels of all that the model had seen when it wrote it. */
  #freeText(written: string | null | undefined, seen: readonly Label[]): Labelled<string> | undefined {
    const text = printable(written ?? '')
      .replace(/\s+/g, ' ')
      .trim();
    const bank = holdsBankDetails(text, []) ? [this.parts.policy().bankDetails] : [];
    return text === '' ? undefined : new Labelled(text, union(seen, bank));
  }

  async #board({ gate, signal }: ToolContext): Promise<Board> {
    const board = this.#boards.get(gate) ?? (await readBoard(this.parts, gate, signal));
    if (board.problems.length === 0) this.#boards.set(gate, board);
    return board;
  }
}

/** However such a call fails, the draft that follows it may be wrong about the change. */
function preparing<Input>(definition: Parameters<typeof defineTool<Input>>[0]): Tool {
  const tool = defineTool(definition);
  return {
    spec: tool.spec,
    prepares: true,
    async run(input, context) {
      const { changes } = context.notes;
      const { failures } = changes;
      const result = await tool.run(input, context);
      if (result.failed && changes.failures === failures) changes.fail();
      return result;
    },
  };
}

function mendable(subject: string, problem: string, { notes }: ToolContext): ToolResult {
  notes.changes.failOn(subject);
  return TASK_RESULTS.notPrepared(problem);
}

/** What is not among the Lists that were read may be in one that could not be. */
function missing({ problems, lists }: Board, otherwise: ToolResult, { notes }: ToolContext): ToolResult {
  if (lists.length > 0 || problems.length === 0) {
    notes.gaps.push(...problems);
    return otherwise;
  }
  for (const problem of problems) notes.changes.fail(problem);
  return TASK_RESULTS.refused(problems.join(' '));
}
