import { pendingInputs, type WorkSnapshot } from '../../machines/work-protocol.js';
import type { Crew } from '../crew.js';
import type { Presence } from '../delivery/presence.js';
import { goals } from '../goals/goal-actor.js';
import type { Asides } from '../intake/asides.js';
import type { PersonalAgent } from '../personal/agent.js';
import type { Holds } from '../spend/holds.js';
import { Supervisor, type SupervisorOptions } from './supervisor.js';
import { works } from './work-actor.js';

interface HostingParts extends Omit<SupervisorOptions, 'species' | 'hold'> {
  concurrentTurns: number;
  concurrentGoals: number;
  holds: Holds;
  /** These need the supervisor themselves, so they are asked for only once it runs. */
  joined: () => { team: Crew; agent: PersonalAgent; presence: Presence; asides: Asides };
  onCommit: (work: string, snapshot: WorkSnapshot) => void;
}

/** One supervisor for goals and Works. Each order goes to the owner's agent if the actor is theirs, and else to the team. */
export function supervisorOf(parts: HostingParts): Supervisor {
  const { holds, joined } = parts;

  function showPending(work: string, pending: readonly string[]): void {
    const { agent, presence } = joined();
    if (!agent.observe(work, pending)) presence.observe(work, holds.isHeld(work) ? [] : pending);
  }

  const hostedGoals = goals(
    parts.concurrentGoals,
    (order, job) => (joined().agent.crewOfGoal(job.goal) ?? joined().team).runGoal(order, job),
    (goal) => void joined().asides.reportSetAside(goal),
  );
  const hostedWorks = works({
    concurrentTurns: parts.concurrentTurns,
    runner: (order, job) => (joined().agent.crewOfWork(job.work) ?? joined().team).run(order, job),
    onSnapshot(work, snapshot) {
      holds.committed(work);
      showPending(work, pendingInputs(snapshot.context));
      parts.onCommit(work, snapshot);
    },
    onSetAside(work) {
      showPending(work, []);
      void joined().asides.reportSetAside(work);
      void joined().agent.setAside(work);
    },
  });
  return new Supervisor({
    ...parts,
    species: [hostedGoals, hostedWorks],
    hold(id, signal) {
      const held = holds.until(id, signal);
      if (!held) return undefined;
      joined().presence.observe(id, []);
      joined().agent.held(id);
      return held;
    },
  });
}
