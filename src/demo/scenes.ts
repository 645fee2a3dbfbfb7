import { PEOPLE, ROOMS, TASKS } from '../sandbox/sample-team.js';

const PRICE = 'What is the price of the hall?';

/** A message, and what befalls it. */
export interface Scene {
  title: string;
  /** What to look for. */
  point: string;
  author: string;
  conversation: string;
  text: string;
  /** Asked first, in a thread of its own. `{work}` in the text stands for the short ID of its Work. */
  earlier?: Pick<Scene, 'author' | 'conversation' | 'text'>;
  /** While it is answered. */
  mishap?: 'joins' | 'killed';
  /** The task that it is about, which is first put back as it was. */
  task?: string;
  /** Once its card is posted. */
  sequel?: 'pressed' | 'restarted';
  /** Whom the visitor watches as, if not its author. With `direct`, in their DM. */
  seat?: { person: string; direct?: boolean };
}

/** She may read finance. */
const author = PEOPLE.treasurer;

export const ANSWER_SCENES = {
  allowed: {
    title: 'Ask in #finance',
    point: 'Everyone here may read finance, so the negotiated price is in the evidence and in the answer.',
    author,
    conversation: ROOMS.finance,
    text: PRICE,
  },
  public: {
    title: 'Ask the same in #general',
    point:
      'Anyone can join this channel, so its model never sees the finance passage. Tess gets that part in her DM with JR.',
    author,
    conversation: ROOMS.general,
    text: PRICE,
  },
  joins: {
    title: 'Join mid-answer',
    point:
      'Casey may not read finance, and joins after the draft is written. It is held, and a new turn runs without that passage.',
    author,
    conversation: ROOMS.finance,
    text: PRICE,
    mishap: 'joins',
  },
  killed: {
    title: 'Crash while posting',
    point:
      'The runtime is killed before it hears that Slack took its reply. It restarts, finds the post, and does not repeat it.',
    author,
    conversation: ROOMS.general,
    text: 'When is the sound check?',
    mishap: 'killed',
  },
} satisfies Record<string, Scene>;

const inGeneral = { author: PEOPLE.crew, conversation: ROOMS.general };
const forPat = { ...inGeneral, text: 'done run sheet', task: TASKS.runSheet };

export const TASK_SCENES = {
  tasks: {
    ...inGeneral,
    title: 'List my tasks',
    point: "JR reads the List now, and needs no model to do it. Casey's tasks are under Home too.",
    text: 'tasks',
  },
  done: {
    ...inGeneral,
    title: 'Tick off my own',
    point: "The badges are Casey's own task, so JR writes at once, reads the List back, and says what it found.",
    text: 'done badges',
    task: TASKS.badges,
  },
  due: {
    ...inGeneral,
    title: 'Move my due date',
    point: "The run sheet is Pat's. Friday is worked out in Pat's time zone, and only that cell is written.",
    author: PEOPLE.producer,
    text: 'due run sheet Friday',
    task: TASKS.runSheet,
  },
  review: {
    ...forPat,
    title: "Change Pat's task",
    point: 'Casey asks, so nothing changes until Pat decides. You are now Pat: press Approve or Reject.',
    seat: { person: PEOPLE.producer },
  },
  bystander: {
    ...forPat,
    title: 'A bystander presses',
    point: "Tess presses Approve on Pat's card. Only she sees the refusal, and the card still waits for Pat.",
    sequel: 'pressed',
    seat: { person: PEOPLE.treasurer },
  },
  restart: {
    title: 'Restart, then press',
    point: "Pat asks in a room that Casey isn't in, so Casey's card comes by DM. After the restart, press Approve.",
    author: PEOPLE.producer,
    conversation: ROOMS.production,
    text: 'done badges',
    task: TASKS.badges,
    sequel: 'restarted',
    seat: { person: PEOPLE.crew, direct: true },
  },
} satisfies Record<string, Scene>;

const THREAD_SCENES = {
  continued: {
    title: 'Continue a thread',
    point:
      "Pat names the Work of Casey's thread, so both threads are now one Work. Reply “separate” in Pat's to undo it.",
    earlier: { ...inGeneral, text: 'When is the sound check?' },
    author: PEOPLE.producer,
    conversation: ROOMS.general,
    text: 'What does the drummer need? ({work})',
  },
  background: {
    ...inGeneral,
    title: 'Start a background job',
    point: 'JR answers at once, and posts the result later. Open the goal above the chart to watch, or reply “cancel”.',
    text: 'Find the price of the hall, in the background',
  },
} satisfies Record<string, Scene>;

export const SCENES: Record<string, Scene> = { ...ANSWER_SCENES, ...TASK_SCENES, ...THREAD_SCENES };

export interface Topic {
  title: string;
  intro: string;
  scenes: string[];
  /** Otherwise the List starts folded, to leave room for the evidence. */
  showsList?: boolean;
}

export const TOPICS: Topic[] = [
  {
    title: 'Answers',
    intro:
      'Lantern Events is a made-up team, and JR is its assistant. Try these four in order, or ask something yourself.',
    scenes: Object.keys(ANSWER_SCENES),
  },
  {
    title: 'Tasks',
    intro: "Your own task changes at once. Anyone else's goes to them as a card. Watch the List as you try these.",
    scenes: Object.keys(TASK_SCENES),
    showsList: true,
  },
  {
    title: 'Threads',
    intro: 'A new thread can continue an earlier Work, and a long job runs in the background with a chart of its own.',
    scenes: Object.keys(THREAD_SCENES),
  },
];

/** Each has a different answer in different rooms, or for different people. */
export const QUESTIONS = [
  PRICE,
  "What is the band's payout?",
  'How many dinners are vegetarian?',
  'tasks',
  'done badges',
];
