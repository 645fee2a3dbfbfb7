// `correction:` and `repaired`, which need no model.
import type { Evidence } from '../../access/gate.js';
import { PUBLIC, union, type Clearance } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { Writes } from '../../persistence/store.js';
import { fileNamesIn, isCalled } from '../../tools/repair-words.js';
import { DEALT_WITH, OBJECTIONS } from '../../wording/repairs.js';
import { causeOf, deliver, noticeEffect, noticeText } from '../delivery/effects.js';
import { commandReply } from '../delivery/rendered.js';
import type { AtDesk } from '../goals/desk.js';
import type { Outcome } from '../job.js';
import { keepNames } from '../names.js';
import type { Sources } from '../sources.js';
import { diagnose, type Diagnosis } from './diagnosis.js';
import { markDealtWith } from './items.js';
import { asOfNow, asReadable, groundsFor, objectionTo, passagesOf, type ObjectionParts } from './objections.js';
import { wrongAnswerFor, type WrongAnswer } from './wrong-answer.js';

const MATCHES_READ = 8;

/** `said` is what follows `correction:`. With a model, the message goes on to its turn, which repairs the answer. */
export async function takeCorrection(parts: ObjectionParts, at: AtDesk, said: string): Promise<Outcome | undefined> {
  const { store, sources, provider, supervisor, channel } = parts;
  const { job, input, scope } = at;
  const { clearance } = scope;
  const found = wrongAnswerFor(store, job.work, input, clearance);
  if (!provider.hasNoModel) {
    // Kept first, so that it does not depend on the model. That turn may then say more exactly what went wrong.
    if (!found || store.objections.has([job.work, input.id])) return undefined;
    const { writes } = objectionTo(parts, job.work, input, found, { fault: 'unsourced', sources: [] });
    await supervisor.change(job.work, () => ({ writes }));
    return undefined;
  }
  if (!found) return notice(parts, at, OBJECTIONS.noAnswer);
  if (said === '') return notice(parts, at, OBJECTIONS.empty);

  const wrong = await asReadable(sources, clearance, found);
  const diagnosis = await asOfNow(sources, clearance, wrong, await diagnoseByName(sources, clearance, wrong, said));
  const { writes, lines } = objectionTo(parts, job.work, input, wrong, diagnosis);
  const evidence = await groundsFor(sources, clearance, diagnosis);
  const made = { labels: union([PUBLIC], ...evidence.map(({ labels }) => labels)), evidence };
  const hint = diagnosis.fault === 'unsourced' ? [OBJECTIONS.nameTheFile] : [];
  // Their words are not repeated, since a deletion could not take them back.
  const reply = { markdown: [OBJECTIONS.replaces, ...lines, ...hint].join(' '), fallback: OBJECTIONS.kept };
  return commandReply(channel, at, 'objection', made, { ...reply, writes });
}

/** With no model an answer only quotes. So a file that it quoted is stale, and one that it was not shown was missed. */
async function diagnoseByName(
  sources: Sources,
  clearance: Clearance,
  wrong: WrongAnswer,
  said: string,
): Promise<Diagnosis> {
  for (const name of fileNamesIn(said)) {
    const stale = wrong.seen.find(({ source }) => wrong.cited.includes(source) && isCalled(source, name));
    if (stale) return diagnose({ fault: 'stale_source', source: stale.source }, wrong, []);
    const passages = await passagesCalled(sources, clearance, name);
    const diagnosis = diagnose({ fault: 'missed_source', source: passages[0]?.source }, wrong, passages);
    if (diagnosis.fault !== 'unsourced') return diagnosis;
  }
  return diagnose({ fault: 'unsourced' }, wrong, []);
}

async function passagesCalled(sources: Sources, clearance: Clearance, name: string): Promise<Evidence[]> {
  const matches = await sources.search(clearance, name, MATCHES_READ);
  const match = matches.find(({ origin }) => origin && isCalled(origin.source, name));
  return passagesOf(sources, clearance, match?.origin?.source ?? name);
}

/** The store has one writer, so this is said in Slack and not in a terminal. `id` may be a short one. */
export async function takeRepaired(parts: ObjectionParts, at: AtDesk, id: string): Promise<Outcome> {
  const { store, policy, clock, channel } = parts;
  const { author } = at.input;
  if (author !== policy().owner.account) return notice(parts, at, DEALT_WITH.notOwner);
  const [whole, second] = store.repairs
    .keys([], { from: [id], limit: 2 })
    .map(([key]) => String(key))
    .filter((key) => key.startsWith(id));
  if (second) return notice(parts, at, DEALT_WITH.several);
  if (!whole || !unlessDamaged(() => store.repairs.get([whole]))) return notice(parts, at, DEALT_WITH.noSuchItem);
  const names = await keepNames(channel, [author]);
  return notice(parts, at, DEALT_WITH.marked, (tables) => {
    names(tables);
    markDealtWith(tables, whole, author, clock.now());
  });
}

function notice({ channel }: ObjectionParts, { job, input }: AtDesk, markdown: string, writes?: Writes): Outcome {
  const effect = noticeEffect(causeOf(input), 'notice', noticeText(channel, { markdown }));
  return deliver('drafted', job.work, [effect], writes);
}
