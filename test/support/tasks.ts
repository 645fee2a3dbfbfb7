import { resolve } from 'node:path';
import { expect } from 'vitest';
import { buttonsOn } from '../../src/sandbox/blocks.js';
import { TASK_LIST } from '../../src/sandbox/sample-team.js';
import { say, use } from './messages-api.js';
import { startWorld } from './world.js';

export { TASK_LIST, TASKS } from '../../src/sandbox/sample-team.js';

export const UPDATE = 'slackLists.items.update';
export const CREATE = 'slackLists.items.create';
export const INFO = 'slackLists.items.info';

export const update = (task_id, fields) => use('update_task', { task_id, ...fields });
export const create = (title, fields = {}) => use('create_task', { title, ...fields });

/** The sample world, with ways to script changes and to look at the List and at cards. */
export async function startTasks(options: Parameters<typeof startWorld>[0] = {}) {
  const w = await startWorld(options);
  const calls = (method) => w.sandbox.calls.filter((call) => call.method === method);
  const tasks = {
    ...w,
    list: w.slack.list(TASK_LIST),
    calls,
    writes: () => calls(UPDATE).map(({ args }) => JSON.parse(args.cells!)),
    /** The model makes these moves, and then leaves the rest to the application. Words are said. */
    play(...moves) {
      w.model.script = ({ round }) =>
        (typeof moves[round] === 'string' ? say(moves[round]) : moves[round]) ?? use('stay_silent');
    },
    confirmations: () => w.model.choices.filter((choice) => choice.options.includes('yes')),
    /** Copies of the cards that have buttons now, as a screen would keep them. */
    cards: (conversation) =>
      w.slack
        .posts(conversation)
        .filter((post) => buttonsOn(post).length > 0)
        .map((post) => ({ ...post, conversation })),
    /** Presses, waits for rest, and returns the Work. */
    async press(thread, card, person, label = 'Approve') {
      w.slack.press(card.conversation, card, person, label);
      return w.atRest(thread);
    },
    async whisperTo(person) {
      const own = () => w.slack.whispers.filter(({ user }) => user === person);
      await expect.poll(() => own().length).toBeGreaterThan(0);
      const last = own().at(-1)!;
      w.slack.whispers.length = 0;
      return last.text;
    },
    async restartLater(ms) {
      Object.assign(w.env, { NODE_OPTIONS: `--import=${resolve('test/support/later.mjs')}`, LATER_MS: String(ms) });
      await w.restart();
    },
  };
  return tasks;
}
