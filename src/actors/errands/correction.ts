import { Gate } from '../../access/gate.js';
import { permits } from '../../access/labels.js';
import { mayUseDirect, type Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { CorrectionInput, WatchedAnswer } from '../../persistence/input-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS, WHETHER_CHANGED } from '../../wording/prompts.js';
import { watchAnswer } from '../corrections.js';
import { postedParts } from '../delivery/effects.js';
import type { Provider } from '../provider.js';
import { prefaced } from '../turn/answer.js';
import type { Errand, Run } from './errand.js';
import { beyondRoom } from './private-part.js';

/** After a failure it is tried again in a minute, then in two, and so on up to this. */
const LONGEST_RETRY_MS = 3_600_000;

interface CorrectionParts {
  store: ReadTables;
  provider: Provider;
  clock: Clock;
  policy: () => Policy;
}

/**
 * The questions are answered afresh, and the result is posted only if it differs. The model that drafts never sees the
 * old answers, since a correction may have restricted what they said. They go to a choice, which gives back one word.
 */
export function correctionErrand(
  { store, provider, clock, policy }: CorrectionParts,
  run: Run<CorrectionInput>,
): Errand {
  const { job, input, scope } = run;
  const questionOf = ({ id, revision }: WatchedAnswer['about'][number]) => {
    const question = store.inputs.require([job.work, id]);
    return 'text' in question && question.revision === revision ? [question] : [];
  };
  // An answer is left as it is if its question was edited or deleted, or if the room may no longer read it.
  const standing = input.answers.filter(
    ({ about, input: answered }) =>
      about.flatMap(questionOf).length > 0 &&
      postedParts(store, job.work, answered).every(({ payload }) => permits(scope.clearance, payload.labels)),
  );
  const about = [...new Map(standing.flatMap((answer) => answer.about).map((one) => [one.id, one])).values()];
  const asked = about.flatMap(questionOf).toSorted((a, b) => (a.id < b.id ? -1 : 1));

  const watchAgain =
    (changes: (answer: WatchedAnswer) => Partial<WatchedAnswer>): Writes =>
    ({ watched }) => {
      for (const answer of standing)
        watched.put([answer.at, job.work, answer.input], { ...answer, ...changes(answer) });
    };

  /** In doubt it has: a needless correction does less harm than a wrong answer that stands. */
  async function hasChanged(now: string): Promise<boolean> {
    const turns = standing.map(({ turn }) => store.turns.require([job.work, turn]));
    // A stale draft may quote a message as it no longer reads.
    const earlier = new Gate(scope.clearance).admitAll(
      turns.flatMap(({ draft, stale }) => (draft && !stale ? [draft] : [])),
    );
    if (earlier.length < turns.length) return true;
    if (earlier.every((text) => withoutFraming(text) === now)) return false;
    const question = WHETHER_CHANGED.question(earlier, now);
    const chosen = await provider.choose?.(question, WHETHER_CHANGED.options, job.signal, job.onUsage);
    return chosen?.choice !== WHETHER_CHANGED.same;
  }

  return {
    task() {
      const [first] = asked;
      if (!first || (first.kind === 'private' && !mayUseDirect(policy(), scope.requester))) return undefined;
      const only = first.kind === 'private' && asked.length === 1 ? beyondRoom(first) : undefined;
      return { asked, only, mayStaySilent: false, instruction: INSTRUCTIONS.correction };
    },
    async finish(answer) {
      const { cited: evidence } = answer;
      if (!(await hasChanged(answer.reply.markdown)))
        return { writes: watchAgain(() => ({ evidence, retry: undefined })) };
      // Its time runs from the answers that it replaces, or a daily export would be corrected for ever.
      const at = Math.max(...standing.map((replaced) => replaced.at));
      return { answer: prefaced(ANSWER.correction, answer), writes: watchAnswer(run, { at, asked, evidence }) };
    },
    putOff: watchAgain(({ retry: { failures } = { failures: 0 } }) => ({
      retry: { failures: failures + 1, at: clock.now() + Math.min(LONGEST_RETRY_MS, 60_000 * 2 ** failures) },
    })),
  };
}

function withoutFraming(answer: string): string {
  return [ANSWER.late, ANSWER.correction, ANSWER.privatePart]
    .reduce((text, line) => text.replace(line, ''), answer)
    .trim();
}
