import type { Labelled } from '../../access/gate.js';
import type { PrivateInput, SpokenInput, TurnInput } from '../../persistence/input-records.js';
import type { Destination } from '../../persistence/records.js';
import type { Goal } from '../../persistence/routing-records.js';
import type { Writes } from '../../persistence/store.js';
import type { ToolContext } from '../../tools/tool.js';
import type { Job, Outcome } from '../job.js';
import type { Scope } from '../scope/scope.js';
import type { Passage } from '../sources.js';
import type { Answer } from '../turn/answer.js';
import type { OpenSession } from '../turn/session.js';

/** One turn in progress. */
export interface Run<Input extends TurnInput = TurnInput> {
  job: Job;
  input: Input;
  /** Where its answer goes. */
  destination: Destination & { conversation: string };
  scope: Scope;
  /** Whether the thread's earlier messages are known. */
  hasHistory: boolean;
  session: OpenSession;
  notes: ToolContext['notes'];
}

/** What the model is asked to do. */
export interface Task {
  /** The messages to be answered. */
  asked: readonly (SpokenInput | PrivateInput)[];
  mayStaySilent: boolean;
  instruction?: string;
  /** Words to search for, besides those of the messages. */
  about?: string;
  /** Set if it is a worker's. */
  goal?: Goal;
  /** The task is about these passages alone, among the best matches, and is dropped if there are none. */
  only?: (passage: Labelled<Passage>) => boolean;
}

/** What one kind of input makes of a turn. The audience, the session and the model are the same for all. */
export interface Errand {
  /** Nothing, or another ending, if no model is needed after all. */
  task(): Task | undefined | Promise<Task | Outcome>;
  /** The last word on the model's answer. With no `answer`, nothing is posted. */
  finish(answer: Answer): Promise<{ answer?: Answer; writes?: Writes }>;
  /** If the model fails, these rows bring the input back later, and its turn ends without holding up the thread. */
  putOff?: Writes;
}
