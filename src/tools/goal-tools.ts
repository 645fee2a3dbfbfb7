import { z } from 'zod';
import type { Profile } from '../actors/channel.js';
import { GOAL_RESULTS, GOAL_TOOLS } from '../wording/goal-prompts.js';
import { called } from './assignees.js';
import { defineTool, type Tool } from './tool.js';

/** For a turn, and never for a worker. */
export const defer = defineTool({
  name: 'defer',
  description: GOAL_TOOLS.defer,
  input: z.object({}),
  run(_, { notes }) {
    // Only a message's own turn can change anything, and what it has prepared would be lost.
    if (notes.changes.bar === 'not_asked' || notes.changes.isReported || notes.changes.sequels.size > 0)
      return GOAL_RESULTS.cannotDefer;
    notes.deferred = notes.silent = true;
    return GOAL_RESULTS.deferred;
  },
});

export interface Question {
  text: string;
  /** With nobody named, it is for the requester. */
  account?: string;
}

/** For a worker. Only someone who has spoken in the thread can be asked. */
export function ask(speakers: () => Promise<Profile[]>, onAsked: (question: Question) => void): Tool {
  return defineTool({
    name: 'ask',
    description: GOAL_TOOLS.ask,
    input: z.object({ question: z.string().trim().min(1).max(1000), person: z.string().max(100).nullish() }),
    async run({ question, person }, { notes }) {
      const people = person?.trim() ? await speakers() : [];
      const [meant, second] = called(person ?? '', people);
      if (person?.trim() && (!meant || second)) return GOAL_RESULTS.whoIs(people.map(({ name }) => name));
      onAsked({ text: question, account: meant?.account });
      notes.silent = true;
      return GOAL_RESULTS.asked;
    },
  });
}
