import { permits } from '../../access/labels.js';
import { mayUseDirect, type Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { PrivateInput } from '../../persistence/records.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS } from '../../wording/prompts.js';
import { watchAnswer } from '../corrections.js';
import type { Errand, Run } from './errand.js';

/** What a room could not be told goes to the asker alone. */
export function privatePartErrand(parts: { clock: Clock; policy: () => Policy }, run: Run<PrivateInput>): Errand {
  const { input, scope } = run;
  return {
    task: () =>
      mayUseDirect(parts.policy(), scope.requester)
        ? {
            asked: [input],
            mayStaySilent: true,
            instruction: INSTRUCTIONS.privatePart,
            only: ({ labels }) => !permits(input.room.clearance, labels),
          }
        : undefined,
    finish(answer) {
      const markdown = `${answer.reply.markdown}\n\n${ANSWER.privatePart}`;
      return Promise.resolve({
        answer: { ...answer, reply: { ...answer.reply, markdown, pointTo: input.room.conversation } },
        writes: watchAnswer(run, { at: parts.clock.now(), about: [input.id], evidence: answer.cited }),
      });
    },
  };
}
