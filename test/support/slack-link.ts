import { onTestFinished } from 'vitest';
import { slackAccess } from '../../src/config/environment.js';
import { addSampleTeam } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { BOT_ID, BOT_USER, TEAM_ID } from '../../src/sandbox/workspace.js';
import { SlackApi, webTransport } from '../../src/slack/api.js';
import { slackChannel } from '../../src/slack/channel.js';
import { Directory } from '../../src/slack/directory.js';
import { ManualClock, memoryLog } from './basics.js';

/** The Slack channel, through the real SDK, on a sandbox that holds the sample team. */
export async function linkToSandbox() {
  const sandbox = await Sandbox.start();
  onTestFinished(() => sandbox.close());
  const slack = sandbox.workspace;
  addSampleTeam(slack);
  const clock = new ManualClock();
  const access = slackAccess(sandbox.env);
  const self = { team: TEAM_ID, user: BOT_USER, bot: BOT_ID };
  const api = new SlackApi(webTransport(access.botToken, access.apiUrl), clock, memoryLog());
  const directory = new Directory(api, self, clock);
  const channel = slackChannel({ api, access, directory, self, assistantName: 'JR' });
  const calls = (method: string) => sandbox.calls.filter((call) => call.method === method).length;
  return { sandbox, slack, clock, access, self, api, directory, channel, calls };
}
