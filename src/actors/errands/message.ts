import type { SpokenInput, TurnInput } from '../../persistence/records.js';
import type { Writes } from '../../persistence/store.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS } from '../../wording/prompts.js';
import { asksQuestion, prefaced } from '../answer.js';
import { watchAnswer } from '../corrections.js';
import type { Explainer } from '../explainer.js';
import type { PrivateParts } from '../private-parts.js';
import type { Clock } from '../../clock.js';
import type { Errand, Run } from './errand.js';

/** After this long, the asker has moved on, and the answer says that it is late. */
const LATE_MS = 2 * 60_000;

export interface MessageParts {
  clock: Clock;
  privateParts: PrivateParts;
  explainer: Explainer;
}

/** Someone's message is answered in its thread. */
export function messageErrand(parts: MessageParts, run: Run<SpokenInput & TurnInput>): Errand {
  const { input, scope, job } = run;
  const mayStaySilent = input.kind === 'reply';
  return {
    task: () => ({ asked: [input], mayStaySilent, instruction: mayStaySilent ? INSTRUCTIONS.untagged : undefined }),
    async finish(answer) {
      // Before the draft's commit, so that a kill cannot lose them. Neither happens twice, or changes this Work.
      await Promise.all([
        parts.privateParts.offer(job.work, input, scope),
        parts.explainer.tellIfNarrowed(input, scope),
      ]);
      const now = parts.clock.now();
      const isLate = Boolean(input.missed) || now - input.revision / 1000 > LATE_MS;
      const writes: Writes = (tables) => {
        watchAnswer(run, { at: now, asked: [input], evidence: answer.cited })(tables);
        // Someone who is asked a question may answer it without a mention.
        const key = [input.destination.conversation, input.destination.thread] as const;
        const asked = asksQuestion(answer.reply) ? input.author : undefined;
        tables.links.put([...key], { ...tables.links.require([...key]), asked });
      };
      return { answer: isLate ? prefaced(ANSWER.late, answer) : answer, writes };
    },
  };
}
