import { evidenceId, type Labelled } from '../../access/gate.js';
import { GAPS } from '../../wording/notices.js';
import { turnPrompt } from '../../wording/prompts.js';
import type { Run, Task } from '../errands/errand.js';
import { goalsToTell, type BrokerParts } from '../goals/broker.js';
import type { ModelRequest } from '../provider.js';
import type { Role } from '../role.js';
import { isStrong, type Passage } from '../sources.js';
import type { Attachments } from './attachments.js';
import { questionOf } from './question.js';
import { Recap } from './recap.js';

/** How many passages go with a message before the model asks for any. */
const FIRST_PASSAGES = 8;

export interface BriefingParts extends BrokerParts {
  attachments: Attachments;
  role: Role;
}

export interface Briefing {
  brief: ModelRequest['brief'];
  /** The messages that were added to the session. */
  told: Recap['told'];
}

/**
 * Adds a task to the session, after what it has missed of the thread, the best passages for it and the files that came
 * with it. Returns nothing if there is nothing to ask after all.
 */
export async function brief(parts: BriefingParts, run: Run, task: Task): Promise<Briefing | undefined> {
  const { job, scope, hasHistory, session, notes } = run;
  const { gate } = session;
  const recap = new Recap(parts, job, session, task.goal);
  const messages = [];
  const queries: string[] = [];
  const found = new Map<unknown, Labelled<Passage>>();
  for (const input of task.asked) {
    const said = await recap.message(input);
    if (!said) return undefined;
    const profile = input.author === scope.requester.account ? scope.requester : said.by;
    messages.push({ ...said, by: profile, at: input.at, room: scope.room.name });
    const { query: own, topic } = await questionOf(parts, job.work, input, gate);
    const query = task.about ? `${task.about} ${own}` : own;
    queries.push(query);
    for (const passage of await parts.sources.search(scope.clearance, query, FIRST_PASSAGES, topic))
      if (task.only?.(passage) ?? true) found.set(passage.origin ? evidenceId(passage.origin) : passage, passage);
  }
  if (task.only && found.size === 0) return undefined;

  const missed = await recap.missed();
  const reports = [...(await recap.reports()), ...((await parts.role.news?.(session)) ?? [])];
  const goals = task.goal ? [] : await goalsToTell(parts, job.work, scope, gate);
  session.note({ inputs: goals.map(({ request }) => request) });
  const posted = await recap.partlyAnswered();
  const best = [...found.values()];
  const unseen = best.filter(({ origin }) => !origin || !session.wasShown(origin));
  const passages = gate.admitAll(best);
  const files = await parts.attachments.forTurn(run, task.asked, recap.told);
  // The application says this itself, so that it does not depend on the model.
  notes.gaps.push(...passages.filter((one) => one.unreadable && isStrong(one)).map(GAPS.unreadable), ...files.gaps);

  const text = turnPrompt({
    missed,
    reports,
    goals,
    historyUnreadable: !hasHistory,
    passages: gate.admitAll(unseen),
    attachments: files.shown,
    posted,
    instruction: task.instruction,
    messages,
  });
  session.entries.push({ role: 'user', text, ...(files.images.length > 0 && { images: files.images }) });
  const attached = files.shown.flatMap((file) => file.passages);
  const summary = {
    question: queries.join('\n'),
    ...(queries.length > 1 && { questions: queries }),
    passages: [...attached, ...passages],
    mayStaySilent: task.mayStaySilent,
  };
  return { brief: summary, told: recap.told };
}
