import { z } from 'zod';
import { GoalSnapshot } from '../machines/goal-protocol.js';
import { WorkSnapshot } from '../machines/work-protocol.js';
import { Claim, Draft, Lapse, Proposal } from './action-records.js';
import { callTables } from './call-records.js';
import { digestTables } from './digest-records.js';
import { Effect, Receipt } from './effect-records.js';
import { followUpTables } from './follow-up-records.js';
import { handoffTables } from './handoff-records.js';
import { Name, Shelved, StepRecord, Summary } from './history-records.js';
import { Input, WatchedAnswer } from './input-records.js';
import { memoryTables } from './memory-records.js';
import { operationsTables } from './operations-records.js';
import { personalTables } from './personal-records.js';
import { Deadline, Link, Thread } from './records.js';
import { repairTables } from './repair-records.js';
import { ChoiceReceipt, Goal, KnownRoom } from './routing-records.js';
import { Session, Transcript, Turn } from './session-records.js';
import { spendTables } from './spend-records.js';
import { Table, type Key, type Rows } from './table.js';
import { upkeepTables } from './upkeep-records.js';

/** Raise it, with a migration, whenever a stored row would no longer be read as it was meant. */
export const STORE_FORMAT = 6;

const Quoting = Thread.extend({ input: z.string() });

export function createTables(open: (name: string) => Rows) {
  const table = <K extends Key, V>(name: string, schema: z.ZodType<V>) => new Table<K, V>(name, schema, open(name));
  return {
    works: table<[work: string], WorkSnapshot>('works', WorkSnapshot),
    /** The IDs of the Works that a start must wake. */
    unfinished: table<[work: string], string>('unfinished', z.string()),
    deadlines: table<[work: string], Deadline>('deadlines', Deadline),
    /** For each conversation, the message time up to which nothing has been missed. */
    cursors: table<[conversation: string], number>('cursors', z.number()),
    /** The first start, the end of the last gap that was caught up, and until when Slack said that it drops events. */
    times: table<[name: 'first_start' | 'caught_up' | 'lossy_until'], number>('times', z.number()),
    links: table<[conversation: string, thread: string], Link>('links', Link),
    threads: table<[work: string, conversation: string, thread: string], Thread>('threads', Thread),
    /** The links that a new thread may be routed to, by their latest message. */
    recent: table<[conversation: string, at: number, thread: string], Link>('recent', Link),
    rooms: table<[conversation: string], KnownRoom>('rooms', KnownRoom),
    choices: table<[work: string, input: string], ChoiceReceipt>('choices', ChoiceReceipt),
    /** For each thread, the choice receipts that quote it. */
    quoted: table<[conversation: string, thread: string, input: string], z.infer<typeof Quoting>>('quoted', Quoting),
    goals: table<[goal: string], Goal>('goals', Goal),
    goalStates: table<[goal: string], GoalSnapshot>('goal_states', GoalSnapshot),
    openGoals: table<[goal: string], string>('open_goals', z.string()),
    threadGoals: table<[conversation: string, thread: string, goal: string], string>('thread_goals', z.string()),
    /** The active goal of a thread, or of a whole DM. */
    trunks: table<[conversation: string, trunk: string], string>('trunks', z.string()),
    inputs: table<[work: string, input: string], Input>('inputs', Input),
    /** These three, and `steps`, hold a goal's rows too, under its own ID. */
    turns: table<[work: string, turn: number], Turn>('turns', Turn),
    sessions: table<[work: string, session: number], Session>('sessions', Session),
    transcripts: table<[work: string, session: number, turn: number], z.infer<typeof Transcript>>(
      'transcripts',
      Transcript,
    ),
    effects: table<[work: string, input: string, key: string], Effect>('effects', Effect),
    receipts: table<[work: string, input: string, key: string], Receipt>('receipts', Receipt),
    watched: table<[at: number, work: string, input: string], WatchedAnswer>('watched', WatchedAnswer),
    proposals: table<[work: string, proposal: string], Proposal>('proposals', Proposal),
    /** Every open proposal has at least one row here, unless it is being closed. */
    lapses: table<[at: number, work: string, proposal: string], Lapse>('lapses', Lapse),
    /** The open proposal for each item. */
    drafts: table<[target: string], Draft>('drafts', Draft),
    claims: table<[target: string, key: string], Claim>('claims', Claim),
    /** Who has been told that an app or a guest narrows a room. */
    narrowed: table<[conversation: string, person: string], true>('narrowed', z.literal(true)),
    steps: table<[work: string, step: number], StepRecord>('steps', StepRecord),
    summaries: table<[work: string], Summary>('summaries', Summary),
    shelves: table<[shelf: string, at: number, work: string], Shelved>('shelves', Shelved),
    names: table<[of: 'conversation' | 'person', id: string], Name>('names', Name),
    ...followUpTables(table),
    ...digestTables(table),
    ...handoffTables(table),
    ...repairTables(table),
    ...memoryTables(table),
    ...spendTables(table),
    ...upkeepTables(table),
    ...operationsTables(table),
    ...personalTables(table),
    ...callTables(table),
  };
}

/** The tables as a transaction sees them. */
export type Tables = ReturnType<typeof createTables>;
export type ReadTables = { [Name in keyof Tables]: Omit<Tables[Name], 'put' | 'remove'> };

/** Rows to be written in someone's transaction. */
export type Writes = (tables: Tables) => void;

export interface Store extends ReadTables {
  /** All or nothing. Resolves once the rows are on disk, and no reader sees them sooner. */
  commit(writes: Writes): Promise<void>;
  close(): Promise<void>;
}
