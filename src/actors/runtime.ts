import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import type { Log } from '../log.js';
import type { Store } from '../persistence/store.js';
import { TaskTools } from '../tools/task-tools.js';
import type { Tool, Toolset } from '../tools/tool.js';
import { withLists } from './actions/list-evidence.js';
import type { TasksRead } from './actions/list-sightings.js';
import { Planner } from './actions/planner.js';
import { Reviews } from './actions/reviews.js';
import { WriteRunner } from './actions/write-runner.js';
import type { Channel, HomePress, Incoming, Press } from './channel.js';
import { Corrections } from './corrections.js';
import type { Crew } from './crew.js';
import { Presence } from './delivery/presence.js';
import { amongFeatures, type Feature, type FeatureParts } from './feature.js';
import { FollowUps } from './follow-ups/follow-ups.js';
import { Homes } from './home/homes.js';
import type { Supervisor } from './hosting/supervisor.js';
import { supervisorOf } from './hosting/wiring.js';
import { Asides } from './intake/asides.js';
import { Explainer } from './intake/explainer.js';
import { Intake } from './intake/intake.js';
import type { ListEntry } from './lists.js';
import { PersonalAgent, type Lines } from './personal/agent.js';
import { withoutPersonal } from './personal/conversation.js';
import type { Provider } from './provider.js';
import { Lookout } from './restore/lookout.js';
import { Readers } from './scope/readers.js';
import { Scopes } from './scope/scope.js';
import { SourceWatch } from './source-watch.js';
import type { Documents, Sources } from './sources.js';
import { Holds, type Spending } from './spend/holds.js';
import { teamCrew } from './team.js';
import type { ToolWrites } from './tool-writes.js';
import { Attachments } from './turn/attachments.js';
import { PrivateParts } from './turn/private-parts.js';
import { DEFAULT_PACE, type Pace } from './turn/progress.js';

/** How long running turns get to finish at a stop. Service managers wait about 30 seconds before they kill. */
const DRAIN_MS = 15_000;

export interface RuntimeParts {
  store: Store;
  channel: Channel;
  sources: Sources;
  provider: Provider;
  /** Without it, attached files are named and not read. */
  documents?: Documents;
  /** Beside the built-in ones. */
  tools?: readonly Tool[];
  toolset?: Toolset;
  toolWrites?: ToolWrites;
  /** The configured Lists as they are now. */
  lists?: () => readonly ListEntry[];
  clock: Clock;
  log: Log;
  /** The permissions as they are now. */
  policy: () => Policy;
  assistantName: string;
  concurrentTurns: number;
  concurrentGoals?: number;
  pace?: Pace;
  settleMs: number;
  /** How long after a start an input's last claims wait. */
  steadyMs?: number;
  /** How often the sources of recent answers are looked over. */
  watchEveryMs: number;
  /** Without it, the model's use is neither counted nor capped. */
  spending?: Spending;
  /** The owner's own agent, and its channels. */
  personal?: Lines;
  /** Capabilities beside the conversation itself. */
  features?: (parts: FeatureParts) => Feature[];
}

export interface Runtime {
  start(): Promise<void>;
  /** Resolves once it may be acknowledged, with whether it changed anything. */
  accept(incoming: Incoming): Promise<boolean>;
  /** Resolves once it may be acknowledged. */
  press(press: Press): Promise<void>;
  pressHome(press: HomePress): Promise<void>;
  /** With no conversation: any audience may have changed. With an `account`, only that account has. */
  audienceChanged(conversation?: string, account?: string): void;
  /** Someone is looking at their Home. Best effort. */
  homeOpened(account: string): void;
  /** What this person may read may have changed, so a Home that they have is replaced. */
  accessChanged(account: string): void;
  /** Events may have been missed, up to now. */
  noteGap(): void;
  stop(): Promise<void>;
}

/** The actors, joined up over whichever store, channel, sources and provider they are given. */
export function joinActors(given: RuntimeParts): Runtime {
  const { lists = () => [], pace = DEFAULT_PACE, concurrentGoals = 1 } = given;
  const channel = withoutPersonal(given.channel);
  const holds: Holds = new Holds({ ...given, tell: (...notice) => agent.tell(...notice) ?? asides.tell(...notice) });
  const parts = {
    ...given,
    channel,
    lists,
    pace,
    concurrentGoals,
    sources: withLists(given.sources, lists, given.policy),
    readers: new Readers({ ...given, channel }),
    holds,
    onTasksRead: (read: TasksRead) => followUps.sawTasks(read),
  };
  const scopes = new Scopes(parts);
  const lookout = new Lookout({ ...parts, scopes, features: () => features });
  const presence = new Presence(parts);
  const supervisor: Supervisor = supervisorOf({
    ...parts,
    joined: () => ({ team, agent, presence, asides }),
    onCommit(work, snapshot) {
      reviews.alarm.wake();
      for (const feature of features) feature.committed?.(work, snapshot);
    },
  });
  const asides: Asides = new Asides({ ...parts, supervisor });
  const explainer = new Explainer({ ...parts, supervisor, asides, scopes });
  const privateParts = new PrivateParts({ ...parts, supervisor });
  const followUps: FollowUps = new FollowUps({ ...parts, supervisor, scopes });
  const features: Feature[] = [followUps, ...(given.features?.({ ...parts, supervisor, scopes }) ?? [])];
  const sourceWatch = new SourceWatch(parts, [new Corrections({ ...parts, supervisor }), ...features]);
  const reviews = new Reviews({ ...parts, supervisor });
  const homes = new Homes(parts);
  const intake = new Intake({ ...parts, supervisor, asides, explainer, privateParts });
  const attachments = new Attachments(parts);
  const planner = new Planner({ ...parts, scopes });
  const toolsets = [new TaskTools(parts), ...(parts.toolset ? [parts.toolset] : [])];
  const shared = {
    ...parts,
    supervisor,
    scopes,
    attachments,
    planner,
    features,
    toolsets,
    writes: new WriteRunner(parts),
  };
  const agent: PersonalAgent = new PersonalAgent(shared);
  const crew = teamCrew({ ...shared, explainer, privateParts });
  // The lookout is outermost: after a restore, nothing is decided until it has looked.
  const team: Crew = { ...crew, run: lookout.around(amongFeatures(features, agent.overhearing(crew.run))) };
  const timed = [sourceWatch, reviews.alarm, ...features];
  return {
    async start() {
      const { store, clock } = parts;
      if (!store.times.get(['first_start'])) await store.commit(({ times }) => times.put(['first_start'], clock.now()));
      await lookout.begin();
      await supervisor.start();
      agent.start();
      lookout.afterLostMessages(() => timed.forEach((part) => part.start?.()));
    },
    async accept(incoming) {
      const changed = await intake.accept(incoming).finally(() => reviews.alarm.wake());
      if (incoming.type !== 'posted') for (const feature of features) await feature.revised?.(incoming);
      await agent.noticed(incoming);
      return changed;
    },
    press: (press) => reviews.press(press),
    pressHome: (press) => followUps.cancelFromHome(press).then(() => homes.opened(press.by)),
    audienceChanged: (conversation, account) => scopes.changed(conversation, account),
    homeOpened: (account) => homes.opened(account),
    accessChanged: (account) => homes.accessChanged(account),
    noteGap() {
      intake.noteGap();
      scopes.changed();
    },
    async stop() {
      homes.stop();
      holds.stop();
      lookout.stop();
      await Promise.all([...[...timed, agent].map(async (part) => part.stop?.()), supervisor.stop(DRAIN_MS)]);
      await Promise.all([presence.stop(), agent.stopped()]);
    },
  };
}
