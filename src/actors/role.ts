import type { Clearance } from '../access/labels.js';
import type { GoalInput, SpokenInput } from '../persistence/input-records.js';
import type { Writes } from '../persistence/store.js';
import type { Run } from './errands/errand.js';
import type { AtDesk } from './goals/desk.js';
import type { Ending, Job } from './job.js';
import type { Answer } from './turn/answer.js';
import type { OpenSession } from './turn/session.js';

export interface Reception {
  /** Other conversations to read with this one. */
  rooms: readonly string[];
  /** All that can become of a message before a model is given it. Nothing, if it is to have its turn. */
  triage(at: AtDesk): Promise<Ending | undefined>;
}

/** What differs between the team's assistant and the owner's own agent. Turns, goals and rechecks are the same for both. */
export interface Role {
  system(clearance: Clearance): string;
  /** Added to that for a goal's worker. */
  workerSystem: string;
  receive(job: Job, input: SpokenInput): Reception;
  /** The turn of a goal's report. */
  report(job: Job, input: GoalInput): Promise<Ending>;
  /** Before an answer's commit. What it resolves with is written in that commit. */
  answering?(run: Run<SpokenInput & Run['input']>, asked: SpokenInput[], answer: Answer): Promise<Writes>;
  /** What has been posted outside the Work and is news to this session, which is told so. */
  news?(session: OpenSession): Promise<string[]>;
}
