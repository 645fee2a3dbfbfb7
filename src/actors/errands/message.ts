import type { Clock } from '../../clock.js';
import type { SpokenInput, TurnInput } from '../../persistence/input-records.js';
import { changeLink } from '../../persistence/links.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { ANSWER } from '../../wording/notices.js';
import { INSTRUCTIONS } from '../../wording/prompts.js';
import type { Channel } from '../channel.js';
import type { Role } from '../role.js';
import { routingNote } from '../routing/notes.js';
import { asksQuestion, prefaced } from '../turn/answer.js';
import { askedBy } from '../turn/inputs.js';
import type { Errand, Run } from './errand.js';

/** After this long, the asker has moved on, and the answer says that it is late. */
const LATE_MS = 2 * 60_000;

export interface MessageParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
  role: Role;
}

/** Someone's message is answered in its thread. */
export function messageErrand(parts: MessageParts, run: Run<SpokenInput & TurnInput>): Errand {
  const { input, job } = run;
  const mayStaySilent = input.kind === 'reply';
  const asked = askedBy(parts.store, job.work, input);
  const settled = asked.length > 1 ? INSTRUCTIONS.settled : undefined;
  return {
    task: () => ({ asked, mayStaySilent, instruction: mayStaySilent ? INSTRUCTIONS.untagged : settled }),
    async finish(answer) {
      const own = await parts.role.answering?.(run, asked, answer);
      const isLate = Boolean(input.missed) || parts.clock.now() - input.revision / 1000 > LATE_MS;
      const writes: Writes = (tables) => {
        own?.(tables);
        // Someone who is asked a question may answer it without a mention.
        changeLink(tables, input.destination, { asked: asksQuestion(answer.reply) ? input.author : undefined });
      };
      // Beside changes, the note has a post of its own, before theirs.
      const note = run.notes.changes.isUsed ? undefined : routingNote(parts, input);
      const told = note ? prefaced(note.markdown, answer, note.knownUrls) : answer;
      return { answer: isLate ? prefaced(ANSWER.late, told) : told, writes };
    },
  };
}
