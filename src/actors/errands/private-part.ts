import { permits } from '../../access/labels.js';
import { mayUseDirect, type Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import { wantsTurn, type PrivateInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS } from '../../wording/prompts.js';
import { watchAnswer } from '../corrections.js';
import type { Errand, Run, Task } from './errand.js';

interface PrivatePartParts {
  store: ReadTables;
  clock: Clock;
  policy: () => Policy;
}

/** What a room could not be told goes to the asker alone. */
export function privatePartErrand({ store, clock, policy }: PrivatePartParts, run: Run<PrivateInput>): Errand {
  const { input, scope } = run;
  // The question may have been stopped in its room.
  const isWanted = () =>
    mayUseDirect(policy(), scope.requester) && wantsTurn(store.inputs.require([input.room.work, input.id]));
  return {
    task: () =>
      isWanted()
        ? { asked: [input], mayStaySilent: true, instruction: INSTRUCTIONS.privatePart, only: beyondRoom(input) }
        : undefined,
    finish(answer) {
      if (!isWanted()) return Promise.resolve({});
      const markdown = `${answer.reply.markdown}\n\n${ANSWER.privatePart}`;
      return Promise.resolve({
        answer: { ...answer, reply: { ...answer.reply, markdown, pointTo: input.room.conversation } },
        writes: watchAnswer(run, { at: clock.now(), asked: [input], evidence: answer.cited }),
      });
    },
  };
}

export function beyondRoom({ room }: PrivateInput): Task['only'] {
  return ({ labels }) => !permits(room.clearance, labels);
}
