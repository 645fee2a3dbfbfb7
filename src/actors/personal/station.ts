// Everything that serves one of the owner's channels.
import { holdsBankDetails } from '../../access/bank-details.js';
import type { Route } from '../../persistence/personal-records.js';
import { restoreOf } from '../../persistence/upkeep-records.js';
import type { Toolset } from '../../tools/tool.js';
import { toolbox } from '../../tools/toolbox.js';
import { PERSONAL } from '../../wording/personal.js';
import type { Channel } from '../channel.js';
import { crewOf, type Crew, type CrewParts } from '../crew.js';
import { Presence } from '../delivery/presence.js';
import { amongFeatures } from '../feature.js';
import { Asides } from '../intake/asides.js';
import type { Runner } from '../job.js';
import { Scopes } from '../scope/scope.js';
import { withoutBankLines } from '../scope/screening.js';
import { queueUndelivered } from './arrivals.js';
import { isCarrier } from './conversation.js';
import { OwnDesk } from './desk.js';
import { Inbox } from './inbox.js';
import type { Host, Line } from './line.js';
import { personalRole } from './role.js';

export type StationParts = Omit<CrewParts, 'role' | 'desk' | 'tools'> & { toolsets: readonly Toolset[] };

export interface Station extends Crew {
  channel: Channel;
  scopes: Scopes;
  inbox: Inbox;
  asides: Asides;
  presence: Presence;
}

export function stationOf(team: StationParts, route: Route, line: Line, routes: readonly Route[]): Station {
  const channel = isCarrier(route) ? withoutBankDetails(line) : line;
  const scopes = new Scopes({ ...team, channel });
  team.scopes.watch((conversation, account) => scopes.changed(conversation, account));
  const parts = { ...team, channel, scopes, route, routes, features: [] };
  const desk = new OwnDesk(parts, route);
  const crew = crewOf({
    ...parts,
    desk,
    role: personalRole({ ...parts, desk }),
    tools: readingTools(team.toolsets),
    keep: (tables, work, effect) => queueUndelivered(tables, work, effect, team.clock.now()),
  });
  // Of what the team's features do, only the owner's `settle` applies here.
  const run = amongFeatures(team.features, crew.run);
  return {
    ...crew,
    run: unlessRestored(team, run),
    channel,
    scopes,
    inbox: new Inbox(parts),
    asides: new Asides(parts),
    presence: new Presence(parts),
  };
}

/** What was under way on a channel that has since been turned off still ends, and its answer waits in the outbox. */
export function switchedOff({ basis }: Host): Line {
  const cause = { ok: false, why: 'gone', code: 'switched_off' } as const;
  return {
    ...basis,
    compose: ({ markdown }) => [markdown],
    send: () => Promise.resolve({ type: 'refused', code: cause.code }),
    find: () => Promise.resolve({ type: 'cannot_tell', cause, isFinal: true }),
    showWorking: () => Promise.resolve(),
  };
}

function withoutBankDetails(line: Line): Channel {
  return {
    ...line,
    compose({ footer, ...reply }) {
      const sources = footer?.sources.filter(({ name }) => !holdsBankDetails(name)) ?? [];
      const markdown = withoutBankLines(reply.markdown, PERSONAL.bankDetails);
      return line.compose({ ...reply, markdown, footer: footer && sources[0] && { ...footer, sources } });
    },
  };
}

/** The agent only reads. A change is asked of the team's assistant, where the team can see it. */
function readingTools(toolsets: readonly Toolset[]): Toolset {
  const always = toolbox([]);
  return {
    async offeredTo(clearance) {
      const offered = await Promise.all(toolsets.map((toolset) => toolset.offeredTo(clearance)));
      return [...always, ...offered.flat().filter(({ prepares }) => !prepares)];
    },
  };
}

/** These services cannot be searched for what a store that is lost went on to send, so nothing from before is sent. */
function unlessRestored({ store }: StationParts, run: Runner): Runner {
  return (order, job) => {
    const input = store.inputs.require([job.work, job.input]);
    const isInDoubt =
      'at' in input &&
      input.at < (restoreOf(store)?.at ?? 0) &&
      input.kind !== 'goal' &&
      !/#(?:gave-up|restored)$/.test(job.context.effects[0] ?? '');
    const maySend = order.type === 'run_turn' || order.type === 'send' || order.type === 'find';
    return run(isInDoubt && maySend ? { type: 'give_up', reason: 'outcome_unknown' } : order, job);
  };
}
