// What a capability may add to the runtime. None of them is a branch in the supervisor or in a chart.
import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import type { Log } from '../log.js';
import type { WorkSnapshot } from '../machines/work-protocol.js';
import type { ChoreInput } from '../persistence/input-records.js';
import type { Store } from '../persistence/store.js';
import type { BoardParts } from '../tools/task-board.js';
import type { Tool } from '../tools/tool.js';
import type { Incoming } from './channel.js';
import type { AtDesk } from './goals/desk.js';
import type { Supervisor } from './hosting/supervisor.js';
import type { Ending, Job, Outcome, Runner } from './job.js';
import type { Provider } from './provider.js';
import type { Readers } from './scope/readers.js';
import type { Scopes } from './scope/scope.js';
import type { Look } from './source-watch.js';
import type { Sources } from './sources.js';
import type { Holds } from './spend/holds.js';

export interface FeatureParts extends BoardParts {
  store: Store;
  supervisor: Supervisor;
  sources: Sources;
  provider: Provider;
  scopes: Scopes;
  readers: Readers;
  holds: Holds;
  clock: Clock;
  log: Log;
  policy: () => Policy;
  assistantName: string;
  settleMs: number;
}

export interface Feature {
  /** Offered to every session. */
  readonly tools?: readonly Tool[];
  /** The turn of a message that is one of its commands, with no model. Nothing, for any other message. */
  command?(at: AtDesk, words: string): Promise<Outcome | undefined>;
  /** The turn of one of its chores. Nothing, for another feature's. */
  chore?(job: Job, input: ChoreInput): Promise<Ending> | undefined;
  /** Sees each order of a Work before `run` does, and may answer in its place. */
  around?(run: Runner): Runner;
  /** After each commit of a Work. It must be quick, and may not throw. */
  committed?(work: string, snapshot: WorkSnapshot): void;
  /** After a message was edited or deleted in the store. If it rejects, that event is not acknowledged, and comes again. */
  revised?(incoming: Incoming): Promise<void>;
  /** Each time that the sources are looked over. */
  look?(look: Look): Promise<void>;
  start?(): void;
  stop?(): Promise<void>;
}

/** A runner whose every order the features see first. */
export function amongFeatures(features: readonly Feature[], run: Runner): Runner {
  return features.reduce((inner, feature) => feature.around?.(inner) ?? inner, run);
}
