import { readAttachment, readChannel } from '../tools/conversation-tools.js';
import type { Tool, Toolset } from '../tools/tool.js';
import { toolbox } from '../tools/toolbox.js';
import { WORKER } from '../wording/goal-prompts.js';
import { systemPrompt } from '../wording/prompts.js';
import { watchAnswer } from './corrections.js';
import { crewOf, type Crew, type CrewParts } from './crew.js';
import { GoalDesk } from './goals/desk.js';
import { deliverReport, type GoalReportParts } from './goals/reports.js';
import type { Explainer } from './intake/explainer.js';
import type { Role } from './role.js';
import { Router } from './routing/router.js';
import type { Holds } from './spend/holds.js';
import type { PrivateParts } from './turn/private-parts.js';
import { triage, type TriageParts } from './turn/triage.js';

interface TeamParts extends Omit<CrewParts, 'role' | 'desk' | 'tools'> {
  holds: Holds;
  privateParts: PrivateParts;
  explainer: Explainer;
  /** A program's own. */
  tools?: readonly Tool[];
  toolsets: readonly Toolset[];
}

/** The assistant that the team shares. */
export function teamCrew(parts: TeamParts): Crew {
  const router = new Router(parts);
  const desk = new GoalDesk({ ...parts, router });
  return crewOf({ ...parts, desk, role: teamRole({ ...parts, router, desk }), tools: teamTools(parts) });
}

function teamTools({ channel, attachments, features, tools: own = [], toolsets }: TeamParts): Toolset {
  const always = toolbox([readChannel(channel), readAttachment(attachments), ...own]);
  const ofFeatures = features.flatMap(({ tools = [] }) => tools);
  // A program's own tool keeps its name.
  const isFree = ({ spec }: Tool) => !always.some((tool) => tool.spec.name === spec.name);
  return {
    async offeredTo(clearance) {
      const offered = await Promise.all(toolsets.map((toolset) => toolset.offeredTo(clearance)));
      return [...always, ...[...ofFeatures, ...offered.flat()].filter(isFree)];
    },
  };
}

function teamRole(parts: TeamParts & TriageParts & GoalReportParts): Role {
  const { router, privateParts, explainer, clock, policy, assistantName } = parts;
  return {
    system: (clearance) => systemPrompt(assistantName, policy(), clearance),
    workerSystem: WORKER.system,
    receive({ work }, input) {
      const isNew = router.isDue(work);
      return { rooms: isNew ? router.wouldRead(input) : [], triage: (at) => triage(parts, at, isNew) };
    },
    report: (job, input) => deliverReport(parts, job, input),
    async answering(run, asked, answer) {
      const { job, input, scope } = run;
      // Before the draft's commit, so that a kill cannot lose them. Neither happens twice, or changes this Work.
      await Promise.all([
        privateParts.offer(job.work, asked[0] ?? input, scope),
        explainer.tellIfNarrowed(input, scope),
      ]);
      return watchAnswer(run, { at: clock.now(), asked, evidence: answer.cited });
    },
  };
}
