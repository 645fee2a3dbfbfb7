// A model says that a message corrects an answer. The application checks all that it can, and keeps the record.
import { Gate, Labelled } from '../../access/gate.js';
import { PUBLIC, union } from '../../access/labels.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import { withoutMention } from '../../text.js';
import { noteCorrection, type Noticed } from '../../tools/correction-tool.js';
import type { Sequel } from '../../tools/preparation.js';
import { correctionIn } from '../../tools/repair-words.js';
import type { Tool } from '../../tools/tool.js';
import { ownWords } from '../../wording/prompts.js';
import { NOTICING, OBJECTIONS, WHETHER_CORRECTED } from '../../wording/repairs.js';
import { causeOf } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { Caller } from '../job.js';
import { diagnose } from './diagnosis.js';
import { asOfNow, asReadable, groundsFor, objectionTo, type ObjectionParts } from './objections.js';
import { wrongAnswerFor } from './wrong-answer.js';

const SUBJECT = 'objection';

export function correctionTool(parts: ObjectionParts): Tool {
  const { store } = parts;
  return noteCorrection((noticed, { asked, gate, notes: { changes } }) => {
    const input = changes.bar === 'not_asked' ? undefined : store.inputs.require([asked.work, asked.input]);
    if (input?.kind !== 'request' && input?.kind !== 'reply') return NOTICING.notAMessage;
    if (!wrongAnswerFor(store, asked.work, input, gate.clearance)) return NOTICING.noAnswer;
    changes.sequels.set(SUBJECT, { isReported: false, settle: settling(parts, noticed) });
    return NOTICING.noted;
  });
}

function settling(parts: ObjectionParts, { quoted, ...claim }: Noticed): Sequel['settle'] {
  const { store, sources, channel } = parts;
  return async ({ job: { work, onUsage }, input, scope: { clearance }, session }, draft, signal) => {
    const found = wrongAnswerFor(store, work, input, clearance, quoted);
    if (!found || !(await isOwnCorrection(parts, input, new Gate(clearance), { signal, onUsage }))) return {};
    const wrong = await asReadable(sources, clearance, found);
    const diagnosis = await asOfNow(sources, clearance, wrong, diagnose(claim, wrong, session.evidence));
    const { writes, lines } = objectionTo(parts, work, input, wrong, diagnosis);
    const evidence = await groundsFor(sources, clearance, diagnosis);
    const labels = union([PUBLIC], ...evidence.map((one) => one.labels));
    const markdown = lines.join(' ');
    if (draft === undefined) {
      const reply = { markdown, fallback: OBJECTIONS.kept };
      const effects = renderedPost(channel, causeOf(input), SUBJECT, { labels, evidence }, reply);
      return { writes, effects: effects.filter(({ key }) => !store.effects.has([work, input.id, key])) };
    }
    // The passages are not admitted, since the session would then count them as shown to the model.
    session.note({ evidence });
    const told = session.gate.admit(new Labelled(markdown, labels)) ?? OBJECTIONS.kept;
    return {
      writes,
      amend: ({ reply, cited }) => ({ cited, reply: { ...reply, markdown: `${reply.markdown}\n\n${told}` } }),
    };
  };
}

/**
 * The choice sees the author's own words and nothing else, so a document or a quotation cannot object in their name.
 * Neither of those can make it fail, so a failure does not lose the correction.
 */
async function isOwnCorrection(
  { channel, provider, assistantName }: ObjectionParts,
  { text }: SpokenInput,
  gate: Gate,
  { signal, onUsage }: Caller,
): Promise<boolean> {
  const words = ownWords(withoutMention(await channel.plain(gate.admit(text) ?? ''), assistantName));
  if (words === '') return false;
  if (correctionIn(words, assistantName) !== undefined) return true;
  const chosen = await provider.choose?.(WHETHER_CORRECTED.question(words), WHETHER_CORRECTED.options, signal, onUsage);
  return chosen?.choice !== WHETHER_CORRECTED.no;
}
