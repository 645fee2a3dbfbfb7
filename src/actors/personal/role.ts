import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import type { Route } from '../../persistence/personal-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { OWN_PROMPTS } from '../../wording/personal-prompts.js';
import type { Channel } from '../channel.js';
import { goalsAt, isReportWanted } from '../goals/trunk.js';
import type { Role } from '../role.js';
import type { Sources } from '../sources.js';
import type { OpenSession } from '../turn/session.js';
import { queueReport } from './arrivals.js';
import { contentOf, holdsFor, isVoid } from './content.js';
import { conversationOf } from './conversation.js';
import type { OwnDesk } from './desk.js';

/** A turn is told the results of this many of the latest jobs. */
const RESULTS_TOLD = 5;

interface RoleParts {
  store: ReadTables;
  channel: Channel;
  sources: Sources;
  clock: Clock;
  policy: () => Policy;
  assistantName: string;
  desk: OwnDesk;
  route: Route;
}

/** The owner's own agent. It has no routing, since each channel is one thread, and its goals report to the outbox. */
export function personalRole(parts: RoleParts): Role {
  const { store, clock, assistantName, desk, route } = parts;
  return {
    system: () => OWN_PROMPTS.system(assistantName, route),
    workerSystem: OWN_PROMPTS.worker,
    receive: () => ({ rooms: [], triage: (at) => desk.bind(at) }),
    report: (_, input) =>
      Promise.resolve({
        partners: [input.goal],
        decide: () => ({
          result: { type: 'silent' },
          writes: isReportWanted(store, input)
            ? (tables) => queueReport(tables, input.destination.conversation, input, clock.now())
            : undefined,
        }),
      }),
    news: (session) => resultsFor(parts, session),
  };
}

/** So that a result can be asked about on any channel, wherever it was heard. */
async function resultsFor({ store, channel, sources, clock, policy }: RoleParts, session: OpenSession) {
  const conversation = conversationOf(policy());
  const items = goalsAt(store, { work: '', conversation, isWhole: true }, clock.now()).flatMap(
    ({ id }) => store.outbox.listIntact([conversation, id]).findLast(({ draft }) => draft) ?? [],
  );
  const readable = [];
  for (const item of items.filter((one) => one.state !== 'superseded' && !isVoid(store, one))) {
    const content = contentOf(store, channel, item);
    if (await holdsFor(sources, session.gate.clearance, content)) readable.push({ item, ...content });
  }
  return readable.slice(-RESULTS_TOLD).flatMap(({ item, reply, evidence, hasBankDetails }) => {
    const name = `result/${item.subject}/${item.number}`;
    const words = session.isPast(name) ? undefined : session.gate.admit(reply)?.markdown;
    if (words === undefined) return [];
    session.note({ inputs: [name], evidence, hasBankDetails });
    return [words];
  });
}
