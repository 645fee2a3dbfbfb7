import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import type { Log } from '../log.js';
import type { Store } from '../persistence/store.js';
import type { Tool } from '../tools/tool.js';
import type { Channel, Message } from './channel.js';
import { EffectRunner } from './effect-runner.js';
import { Intake } from './intake.js';
import type { Runner } from './job.js';
import { Presence } from './presence.js';
import type { Provider } from './provider.js';
import { Scopes } from './scope.js';
import type { Sources } from './sources.js';
import { Supervisor } from './supervisor.js';
import { TurnRunner } from './turn-runner.js';

export interface RuntimeParts {
  store: Store;
  channel: Channel;
  sources: Sources;
  provider: Provider;
  tools: readonly Tool[];
  clock: Clock;
  log: Log;
  /** The permissions as they are now. */
  policy: () => Policy;
  assistantName: string;
  concurrentTurns: number;
  settleMs: number;
}

export interface Runtime {
  start(): Promise<void>;
  /** Resolves once the message may be acknowledged. */
  accept(message: Message): Promise<void>;
  /** With no conversation: any audience may have changed. */
  audienceChanged(conversation?: string): void;
  stop(): Promise<void>;
}

/** The actors, joined up over whichever store, channel, sources and provider they are given. */
export function createRuntime(parts: RuntimeParts): Runtime {
  const scopes = new Scopes(parts);
  const turns = new TurnRunner({ ...parts, scopes });
  const effects = new EffectRunner({ ...parts, scopes });
  const runner: Runner = async (order, job) => {
    switch (order.type) {
      case 'run_turn':
        return turns.run(job);
      case 'rebuild_scope':
        return turns.rebuildScope(job);
      case 'send':
        return effects.send(job);
      case 'find':
        return effects.find(job);
      case 'give_up':
        return effects.giveUp(job, order.reason);
    }
  };
  const presence = new Presence(parts);
  const supervisor = new Supervisor({
    ...parts,
    runner,
    onSnapshot: (work, snapshot) => presence.observe(work, snapshot),
  });
  const intake = new Intake({ ...parts, supervisor });
  return {
    start: () => supervisor.start(),
    accept: (message) => intake.accept(message),
    audienceChanged: (conversation) => scopes.changed(conversation),
    async stop() {
      await supervisor.stop();
      await presence.stop();
    },
  };
}
