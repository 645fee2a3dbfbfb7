import { setTimeout } from 'node:timers/promises';
import { shown, type Measure } from '../stage/figures.js';
import { Team } from '../stage/team.js';

const TURNS = 10;
/** Long enough for whatever follows a post, such as the clearing of a status. */
const AFTERMATH_MS = 200;

interface ModelRequest {
  tools?: unknown[];
  system: unknown;
  messages: unknown[];
}

/** All that is sent in one thread's turns, one at a time. */
export async function record(team: Team, count: number, channel?: string) {
  const thread = team.thread(channel);
  const turns: { requests: ModelRequest[]; calls: Map<string, number> }[] = [];
  let post = {};
  team.takeCalls();
  while (turns.length < count) {
    const requests: ModelRequest[] = [];
    team.model.onRequest = (body) => requests.push(JSON.parse(body));
    await team.ask(thread);
    await setTimeout(AFTERMATH_MS);
    post = team.slack.calls.find(({ method }) => method === 'chat.postMessage')!.args;
    turns.push({ requests, calls: team.takeCalls() });
  }
  team.model.onRequest = () => {};
  return { turns, post };
}

export const calls: Measure = {
  method:
    `One thread of ${TURNS} questions, in a private channel that already has another. A request's cacheable prefix is its ` +
    'tools, system prompt and messages, as JSON, as far as they equal those of the request before.',

  async run() {
    const team = await Team.start();
    const threadwork = await team.threadwork();
    await threadwork.logged('Caught up');
    const channel = team.room();
    await record(team, 1, channel);
    const { turns } = await record(team, TURNS, channel);
    await threadwork.stop();
    team.close();

    const [first, last] = [turns[0].calls, turns.at(-1)!.calls];
    const slack = (made: typeof first) => [...made].filter(([method]) => method !== 'model');
    const total = (made: typeof first) => slack(made).reduce((sum, [, count]) => sum + count, 0);
    const listed = slack(last).map(([method, count]) => `${count} \`${method}\``);
    const prompts = turns.map(({ requests }) => partsOf(requests.find(({ tools }) => tools)!));
    const share = (turn: number) => `${shown(100 * sharedPart(prompts[turn - 2], prompts[turn - 1]))}%`;
    return [
      {
        measure: 'Slack calls for an ordinary turn',
        result: `${total(last)}: ${listed.join(', ')} (a new thread: ${total(first)})`,
      },
      {
        measure: 'Model calls for an ordinary turn',
        result: `${last.get('model')} (a new thread: ${first.get('model')})`,
      },
      {
        measure: "Share of a follow-up's prompt that is a cacheable prefix",
        result: `${share(2)} at the 2nd message, ${share(TURNS)} at the ${TURNS}th`,
      },
    ];
  },
};

/** In the order in which the service reads them. */
function partsOf({ tools, system, messages }: ModelRequest): string[] {
  return [tools, system, ...messages].map((part) => JSON.stringify(part));
}

function sharedPart(before: string[], after: string[]): number {
  const firstNew = after.findIndex((part, index) => part !== before[index]);
  return after.slice(0, firstNew).join('').length / after.join('').length;
}
