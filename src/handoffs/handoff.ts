// What a consumer is given. No field holds an ID of the store's own, since those are made from, or count, every room.
import type { FollowUpState } from '../actors/follow-ups/standing.js';
import type { Closing, Proposal, WriteReceipt } from '../persistence/action-records.js';
import type { Receipt } from '../persistence/effect-records.js';
import type { Trigger } from '../persistence/follow-up-records.js';
import type { Schedule } from '../schedule.js';

export interface Person {
  id: string;
  /** For display. Absent for someone who is in no room of the owner's. */
  name?: string;
}

/** ISO 8601, in UTC. */
export type Time = string;

export interface MessageEntry {
  type: 'message';
  id: string;
  at: Time;
  by: Person;
  where: string;
  link?: string;
  /** Whether it was put to the assistant, or was only said in the thread. */
  toAssistant: boolean;
  state?: 'waiting' | 'stopped';
  editedAt?: Time;
  files?: string[];
  text: string;
}

export interface Citation {
  source: string;
  url?: string;
  /** A passage that the post rested on is no longer there. `passages` are then the source's nearest, as it reads now. */
  changed?: true;
  /** The IDs of passage entries. A List has none, since it is not copied. */
  passages: string[];
}

/** Something that the assistant posted, or tried to. */
export interface PostEntry {
  type: 'post';
  id: string;
  kind:
    | 'answer'
    | 'private_answer'
    | 'correction'
    | 'follow_up'
    | 'goal_result'
    | 'goal_question'
    | 'report'
    | 'failure'
    | 'notice';
  at: Time;
  for: Person;
  /** The IDs of message entries. */
  replyTo: string[];
  where: string;
  link?: string;
  delivery: Exclude<Receipt['outcome'], 'withdrawn'> | 'partial';
  /** Why there is no text, though it was posted. */
  outdated?: 'sources_changed' | 'message_changed';
  /** Who has said that it is wrong, and the ID of the message entry in which they did. */
  corrections?: { by: Person; message: string }[];
  text?: string;
  gaps?: string[];
  sources?: Citation[];
}

export interface PassageEntry {
  type: 'passage';
  id: string;
  source: string;
  revision: string;
  url?: string;
  heading: string;
  note?: string;
  text: string;
}

export interface TaskCells {
  assignees?: Person[];
  completed?: boolean;
  due?: string | null;
  status?: string | null;
}

/** What a model wrote (a new task's title, a note, arguments) is there only while all that it rested on holds. */
export type Change =
  | { action: 'call'; server: string; tool: string; arguments?: string }
  | {
      action: 'create' | 'update';
      list: string;
      url?: string;
      task?: string;
      title?: string;
      before?: TaskCells;
      cells: TaskCells;
      note?: string;
    };

export interface WriteEntry {
  type: 'write';
  id: string;
  at: Time;
  requestedBy: Person;
  approvedBy?: Person;
  change: Change;
  result: WriteReceipt['result'];
  readBack?: TaskCells;
}

export interface ProposalEntry {
  type: 'proposal';
  id: string;
  kind: Proposal['kind'];
  at: Time;
  requestedBy: Person;
  changes: Change[];
  /** Any one of them decides. The owner always may. */
  deciders: Person[];
  state: 'open' | Closing;
  expiresAt?: Time;
  closedAt?: Time;
  decidedBy?: Person;
}

export interface GoalEntry {
  type: 'goal';
  id: string;
  at: Time;
  requestedBy: Person;
  /** The IDs of its request and its amendments. */
  messages: string[];
  state: 'in_progress' | 'waiting_for_answer' | 'done' | 'failed' | 'cancelled';
  asked?: Person;
}

export interface FollowUpEntry {
  type: 'follow_up';
  id: string;
  at: Time;
  requestedBy: Person;
  message: string;
  waitsFor: Trigger['type'];
  schedule?: Schedule;
  source?: string;
  task?: string;
  chases: Person[];
  state: FollowUpState;
  dueAt?: Time;
  firedAt?: Time;
}

export type Entry = MessageEntry | PostEntry | WriteEntry | ProposalEntry | GoalEntry | FollowUpEntry | PassageEntry;

export interface Handoff {
  id: string;
  status: 'awaiting_decision' | 'in_progress' | 'answered' | 'outdated' | 'unanswered';
  request: MessageEntry;
  authors: Person[];
  /** The ID of the latest post that is more than a notice, if it was delivered. */
  outcome?: string;
  pending: (ProposalEntry | GoalEntry | FollowUpEntry)[];
  entries: Entry[];
}

export function timeOf(at: number): Time {
  return new Date(at).toISOString();
}
