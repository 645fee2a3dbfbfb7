import { systemClock as clock } from '../clock.js';
import { openConfig, type Config } from '../config/config.js';
import { environmentFor } from '../config/env-file.js';
import { ThreadworkError } from '../errors.js';
import { print } from '../fitting.js';
import { createLog } from '../log.js';
import { Reader } from '../sources/reader.js';
import { materialOf } from '../views/access-material.js';
import { viewOverview } from '../views/access-overview.js';
import { viewRoom } from '../views/access-room.js';
import { takeStock, type Stock } from '../views/access-stock.js';
import { assumedWorkspace, type Workspace } from '../views/access-workspace.js';
import { ACCESS, ACCESS_ERRORS } from '../wording/access.js';
import { describeOverview } from './access-overview-text.js';
import { describeRoom } from './access-room-text.js';
import { describeProblems } from './access-text.js';
import { waitingFor } from './waiting.js';

export interface AccessOptions {
  config: string;
  as?: string;
  in?: string;
  json?: boolean;
}

export async function access(options: AccessOptions): Promise<void> {
  const asked = { as: options.as?.trim().replace(/^@/, ''), in: options.in?.trim() };
  if (asked.as === '' || asked.in === '') throw new ThreadworkError('bad_usage', ACCESS_ERRORS.empty);
  const log = createLog('error');
  const config = openConfig(options.config, log)();
  const env = environmentFor(options.config);
  const connect = async (): Promise<Workspace> =>
    env.SLACK_BOT_TOKEN?.trim()
      ? (await import('./access-slack.js')).slackWorkspace(env)
      : assumedWorkspace(config.policy, ACCESS.noToken);

  const stock = await stockOf(config);
  const { withheld, problems } = stock;
  const material = materialOf(config, stock);
  const report = <T>(view: T, describe: (view: T) => string[]) =>
    options.json
      ? console.log(JSON.stringify({ ...view, withheld, problems }, null, 2))
      : print([...describe(view), ...describeProblems(stock)].join('\n'));

  if (asked.as ?? asked.in) {
    const view = connect().then((workspace) => viewRoom({ config, workspace, clock, log }, material, asked));
    return report(await waitingFor(ACCESS.askingSlack, view), describeRoom);
  }
  // The overview comes from the configuration, so it is worth having whatever is wrong with Slack.
  const overview = (workspace: Workspace) => viewOverview(config.policy, material, workspace);
  const view = connect()
    .then(overview)
    .catch((error: unknown) => {
      if (!(error instanceof ThreadworkError)) throw error;
      return overview(assumedWorkspace(config.policy, error.message));
    });
  report(await waitingFor(ACCESS.askingSlack, view), describeOverview);
}

async function stockOf(config: Config): Promise<Stock> {
  const reader = new Reader(clock);
  let step = ACCESS.reading;
  try {
    const stock = takeStock(config, reader, (done, of) => (step = ACCESS.counting(done, of)));
    return await waitingFor(() => step, stock);
  } finally {
    reader.close();
  }
}
