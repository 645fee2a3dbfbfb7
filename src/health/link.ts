import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import type { SlackAccess } from '../config/environment.js';
import type { Log } from '../log.js';
import type { Identity } from '../slack/identity.js';
import { keepConnected, type Connect } from '../slack/socket.js';
import type { Vitals } from './vitals.js';

interface LinkParts {
  access: SlackAccess;
  vitals: Vitals;
  clock: Clock;
  log: Log;
  assistantName: string;
  policy: () => Policy;
}

/** The link to Slack, which keeps the vitals up to date and says once that the assistant is up. */
export function watchedLink({ access, vitals, clock, log, assistantName, policy }: LinkParts) {
  let self: Identity | undefined;
  const onJoined = (identity: Identity, catchUp: Vitals['catchUp']) => {
    self = identity;
    vitals.catchUp = catchUp;
  };
  const connect: Connect = (events, until) => {
    const onConnected = () => {
      events.onConnected();
      const who = { account: self?.user, workspace: self?.url ?? self?.team, owner: policy().owner.name };
      const how = { trial: Boolean(policy().trial), health: vitals.url };
      if (vitals.link === 'starting') log.info({ ...who, ...how }, `Up, as ${assistantName}`);
      vitals.link = 'up';
    };
    const onClosed = () => {
      if (vitals.link === 'up') vitals.link = 'down';
    };
    return keepConnected({ ...events, onConnected, onClosed, access, clock, log }, until);
  };
  return { onJoined, connect };
}
