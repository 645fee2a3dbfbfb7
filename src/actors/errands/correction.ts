import { Gate } from '../../access/gate.js';
import type { Clock } from '../../clock.js';
import type { CorrectionInput } from '../../persistence/records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS, WHETHER_CHANGED } from '../../wording/prompts.js';
import { prefaced } from '../answer.js';
import { watchAnswer } from '../corrections.js';
import type { Provider } from '../provider.js';
import type { Errand, Run } from './errand.js';

interface CorrectionParts {
  store: ReadTables;
  provider: Provider;
  clock: Clock;
}

/**
 * The questions are answered afresh, and the result is posted only if it differs. The model that drafts never sees the
 * old answers, since a correction may have restricted what they said. They go to a choice, which gives back one word.
 */
export function correctionErrand({ store, provider, clock }: CorrectionParts, run: Run<CorrectionInput>): Errand {
  const { job, input, scope } = run;
  const gate = new Gate(scope.clearance);
  // An answer that was erased since, or that the room may no longer read, is left as it is.
  const standing = input.answers.flatMap((watched) => {
    const { draft } = store.turns.require([job.work, watched.turn]);
    const text = draft && gate.admit(draft);
    return text === undefined ? [] : [{ watched, text }];
  });
  const about = [...new Set(standing.flatMap(({ watched }) => watched.about))].toSorted();

  async function isChanged(now: string): Promise<boolean> {
    const earlier = standing.map(({ text }) => text);
    if (earlier.every((text) => withoutPreface(text) === now)) return false;
    const chosen = await provider.choose?.(WHETHER_CHANGED.question(earlier, now), WHETHER_CHANGED.options, job.signal);
    // In doubt it is posted: a needless correction does less harm than a wrong answer that stands.
    return chosen?.choice !== WHETHER_CHANGED.same;
  }

  return {
    task() {
      const asked = about.map((id) => store.inputs.require([job.work, id])).filter((one) => 'text' in one);
      return asked.length > 0 ? { asked, mayStaySilent: false, instruction: INSTRUCTIONS.correction } : undefined;
    },
    async finish(answer) {
      const { cited: evidence } = answer;
      if (await isChanged(answer.reply.markdown)) {
        const writes = watchAnswer(run, { at: clock.now(), about, evidence });
        return { answer: prefaced(ANSWER.correction, answer), writes };
      }
      // They stand, and rest on the new passages for the rest of their time.
      const writes: Writes = (tables) => {
        for (const { watched } of standing)
          tables.watched.put([watched.at, job.work, watched.input], { ...watched, evidence });
      };
      return { writes };
    },
  };
}

function withoutPreface(answer: string): string {
  return [ANSWER.late, ANSWER.correction].reduce((text, line) => text.replace(`${line}\n\n`, ''), answer);
}
