import type { ListColumn } from './list.js';
import type { Workspace } from './workspace.js';

/** Lantern Events, a made-up team. Its configuration and documents are in sample/. */
export const PEOPLE = {
  founder: 'U0SAMPLE01',
  treasurer: 'U0SAMPLE02',
  producer: 'U0SAMPLE03',
  crew: 'U0SAMPLE04',
  guest: 'U0SAMPLE05',
};

export const ROOMS = {
  general: 'C0GENERAL1',
  finance: 'C0FINANCE1',
  production: 'C0PRODUCE1',
  gala: 'C0GALA0001',
};

const { founder, treasurer, producer, crew, guest } = PEOPLE;

/** Who is in each room at the start. */
export const MEMBERS: Readonly<Record<string, readonly string[]>> = {
  [ROOMS.general]: [founder, treasurer, producer, crew],
  [ROOMS.finance]: [founder, treasurer],
  [ROOMS.production]: [founder, treasurer, producer],
  [ROOMS.gala]: [founder, producer, crew, guest],
};

export const TASK_LIST = 'F0TASKS001';

export const TASK_COLUMNS: readonly ListColumn[] = [
  { id: 'Col0TITLE01', key: 'title', name: 'Task', type: 'text', is_primary_column: true },
  { id: 'Col0DONE001', key: 'todo_completed', name: 'Completed', type: 'todo_completed' },
  { id: 'Col0ASSIGN1', key: 'todo_assignee', name: 'Assignee', type: 'todo_assignee' },
  { id: 'Col0DUE0001', key: 'todo_due_date', name: 'Due Date', type: 'todo_due_date' },
  {
    id: 'Col0STATUS1',
    key: 'status',
    name: 'Status',
    type: 'select',
    options: {
      format: 'single_select',
      choices: [
        { value: 'not_started', label: 'Not started' },
        { value: 'in_progress', label: 'In progress' },
        { value: 'blocked', label: 'Blocked' },
      ],
    },
  },
  { id: 'Col0NOTES01', key: 'notes', name: 'Notes', type: 'text' },
];

export const TASKS = {
  badges: 'Rec0BADGES1',
  runSheet: 'Rec0RUNSHT1',
  invoices: 'Rec0INVOIC1',
  speech: 'Rec0SPEECH1',
  seating: 'Rec0SEATNG1',
  flowers: 'Rec0FLOWER1',
};

export function addSampleTeam(workspace: Workspace): void {
  workspace.addUser(founder, 'Fran Founder');
  workspace.addUser(treasurer, 'Tess Treasurer');
  workspace.addUser(producer, 'Pat Producer');
  workspace.addUser(crew, 'Casey Crew');
  workspace.addUser(guest, 'Gus Guest', { is_restricted: true });
  for (const [name, id] of Object.entries(ROOMS))
    workspace.open(id === ROOMS.general ? 'public' : 'private', MEMBERS[id] ?? [], { id, name });
  addSampleTasks(workspace);
}

function addSampleTasks(workspace: Workspace): void {
  const list = workspace.addList(TASK_LIST, 'Gala tasks', TASK_COLUMNS);
  const add = (id: string, title: string, todo_assignee: string[], more = {}) =>
    list.add({ title, todo_assignee, ...more }, id);
  add(TASKS.badges, 'Print the name badges', [crew], { todo_due_date: '2027-03-01', status: 'In progress' });
  add(TASKS.runSheet, 'Write the run sheet', [producer], {
    todo_due_date: '2027-02-19',
    status: 'Not started',
    notes: 'Sample task. Start from the last one.',
  });
  add(TASKS.invoices, 'Send the sponsor invoices', [treasurer], { todo_due_date: '2027-02-12' });
  add(TASKS.speech, 'Draft the welcome speech', [founder], { todo_completed: true });
  add(TASKS.seating, 'Draw up the seating plan', [producer, crew], { status: 'Blocked' });
  add(TASKS.flowers, 'Order the table flowers', []);
}
