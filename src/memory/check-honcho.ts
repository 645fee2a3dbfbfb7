// Shows, on the configured server, that Honcho keeps workspaces apart and obeys its switches.
import { randomUUID } from 'node:crypto';
import { pause, type Clock } from '../clock.js';
import type { HonchoEntry } from '../config/memory-entry.js';
import { ThreadworkError } from '../errors.js';
import type { Finding } from './check-ledger.js';
import { HonchoSpace, PEER, SESSION, statusOf } from './honcho.js';

/** More than Honcho waits for before it summarises, and enough text to fill its deriver's batch. */
const BAIT_MESSAGES = 24;
const BAIT = 'This is a disposable record. I organise sample events, and I always book the sample hall on a Monday. ';
const POLL_MS = 500;
const POLLS = 120;

/** Yields each finding as it is made. Throws if Honcho cannot be reached. */
export async function* checkHoncho(
  entry: HonchoEntry,
  apiKey: string,
  clock: Clock,
  onLeft: (workspace: string) => void,
): AsyncGenerator<Finding> {
  const run = `${entry.workspace}-check-${randomUUID().slice(0, 8)}`;
  const spaces = [
    new HonchoSpace(entry, apiKey, `${run}-shared`),
    new HonchoSpace(entry, apiKey, `${run}-restricted`),
  ] as const;
  try {
    yield* findings(entry, ...spaces, clock);
  } catch (error) {
    const status = statusOf(error);
    const why = status === undefined ? 'gave no usable answer' : `answered with status ${status}`;
    const hint =
      status === 401 || status === 403
        ? 'HONCHO_API_KEY, which must be able to create workspaces'
        : 'memory.honcho.url';
    throw new ThreadworkError('bad_config', `Honcho at ${entry.url} ${why}, so nothing was shown. Check ${hint}.`);
  } finally {
    await Promise.all(spaces.map((space) => discard(space).catch(() => onLeft(space.name))));
  }
}

async function* findings(entry: HonchoEntry, shared: HonchoSpace, restricted: HonchoSpace, clock: Clock) {
  const [open, secret] = [`Open record ${randomUUID()}`, `Restricted record ${randomUUID()}`];
  const [inShared, inRestricted] = [await shared.configure(), await restricted.configure()];
  await shared.create([open]);
  const [made] = await restricted.create([secret]);
  // The runtime sends no messages. These give a deriver, a summariser and a dreamer something to work on.
  const bait = inRestricted.peer.message(`${secret}. ${BAIT.repeat(3)}`);
  await inRestricted.session.addMessages(Array.from({ length: BAIT_MESSAGES }, () => bait));
  for (const space of [shared, restricted]) await askToDream(space);
  const idle = await Promise.all([shared, restricted].map((space) => becomesIdle(space, clock)));
  yield { what: "Honcho's background work came to an end", holds: !idle.includes(false) };

  const [ofShared, ofRestricted] = [await shared.list(), await restricted.list()];
  const asked = await shared.query(secret, 10);
  const card = (await inShared.peer.getCard()) ?? [];
  const seen = [...ofShared, ...asked].map(({ content }) => content).concat(card);
  yield {
    what: 'A restricted session left no conclusion in the shared peer, by listing, query or card',
    holds: !seen.some((text) => text.includes(secret) || /sample hall|sample events/i.test(text)),
  };
  if (!entry.dream) {
    const found = await restricted.query(secret, 10);
    yield {
      what: 'A conclusion is found again under its ID, word for word',
      holds: found.some(({ id, content }) => id === made?.id && content === secret),
    };
  }
  const held = (all: typeof ofShared) => all.map(({ content }) => content).join();
  if (!entry.dream) yield { what: 'Nothing was dreamed', holds: held(ofShared) === open };
  if (!entry.dream && !entry.derive) yield { what: 'Nothing was derived', holds: held(ofRestricted) === secret };
  if (!entry.summaries) {
    const { shortSummary, longSummary } = await inRestricted.session.summaries();
    yield { what: 'Nothing was summarised', holds: !shortSummary && !longSummary };
  }
  if (!entry.peer_cards)
    yield { what: 'No peer card was made', holds: card.length === 0 && !(await inRestricted.peer.getCard())?.length };

  for (const { id } of ofRestricted) await restricted.remove(id);
  yield { what: 'A deleted conclusion is gone', holds: (await restricted.list()).length === 0 };
}

/** A server with dreaming off may refuse, which is as good. */
async function askToDream({ client }: HonchoSpace): Promise<void> {
  await client.scheduleDream({ observer: PEER, session: SESSION }).catch((error: unknown) => {
    if (statusOf(error) !== 400) throw error;
  });
}

/** Twice running, since Honcho queues its work after it has answered. */
async function becomesIdle({ client }: HonchoSpace, clock: Clock): Promise<boolean> {
  for (let [polls, quiet] = [0, 0]; polls < POLLS; polls += 1) {
    const { pendingWorkUnits, inProgressWorkUnits } = await client.queueStatus();
    quiet = pendingWorkUnits + inProgressWorkUnits === 0 ? quiet + 1 : 0;
    if (quiet === 2) return true;
    await pause(clock, POLL_MS, new AbortController().signal);
  }
  return false;
}

/** Honcho deletes no workspace that has a session. */
async function discard({ client, name }: HonchoSpace): Promise<void> {
  await (await client.session(SESSION)).delete();
  await client.deleteWorkspace(name);
}
