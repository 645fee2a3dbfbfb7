import { conversationLabel } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import { roomsOf, shelfOf } from '../../persistence/catalogue.js';
import { wantsTurn, type SpokenInput } from '../../persistence/input-records.js';
import { linkOf } from '../../persistence/links.js';
import type { ReadTables } from '../../persistence/store.js';
import { withoutMention } from '../../text.js';
import { HOME } from '../../wording/home.js';
import type { Channel } from '../channel.js';
import { goalsOfWork } from '../goals/trunk.js';
import { isAside } from '../intake/asides.js';
import { conversationOf } from '../personal/conversation.js';
import type { HomeEntry } from './page.js';
import { andMore, type Sight } from './sight.js';
import { standingIn, type StandingParts } from './standing.js';

const OPEN_MS = 72 * 3_600_000;
const WORKS_SHOWN = 10;
/** How far back the person's own Works, and the messages of each, are looked through. */
const WORKS_REACH = 500;
const INPUTS_REACH = 200;

export interface WorkParts extends StandingParts {
  channel: Channel;
  assistantName: string;
}

export interface OpenWork {
  work: string;
  /** The person's own first request in its open threads of one room, and when they last asked there. */
  request: SpokenInput;
  askedAt: number;
  status: string;
}

/** `shown` are those whose words are in the entries. */
export async function workEntries(
  parts: WorkParts,
  sight: Sight,
): Promise<{ entries: HomeEntry[]; shown: OpenWork[] }> {
  const { store, channel, assistantName } = parts;
  const own = latestWorks(store, sight.account)
    .flatMap((work) => unlessDamaged(() => openIn(parts, work, sight.account)) ?? [])
    .toSorted((a, b) => b.askedAt - a.askedAt);
  const gate = await sight.gateFor(
    own.map(({ request }) => [conversationLabel(request.destination.conversation), ...request.text.labels]),
  );
  if (!gate) return { entries: [{ markdown: HOME.works.unreadable }], shown: [] };
  const readable = own.filter(({ request }) => gate.admit(request.text) !== undefined);
  if (readable.length === 0) return { entries: [{ markdown: HOME.works.none }], shown: [] };

  const shown = readable.slice(0, WORKS_SHOWN);
  const entries = shown.map(async ({ request: { text, destination }, status }) => {
    const { conversation, thread } = destination;
    const [words, room] = await Promise.all([channel.plain(gate.admit(text) ?? ''), sight.room(conversation)]);
    return {
      markdown: HOME.works.request(withoutMention(words, assistantName, { onlyLeading: true })),
      details: [...(room.ok ? [HOME.works.where(room.value.name)] : []), status],
      link: { label: HOME.works.link, conversation, message: thread },
    };
  });
  return { entries: [...(await Promise.all(entries)), ...andMore(readable.length, WORKS_SHOWN)], shown };
}

/** Whether the request has been neither edited nor deleted since. */
export function isAsShown(store: ReadTables, { work, request }: OpenWork): boolean {
  const input = unlessDamaged(() => store.inputs.get([work, request.id]));
  return input !== undefined && wantsTurn(input) && input.revision === request.revision;
}

/** On the team's side. What the owner says to their own agent must not push their threads out of reach. */
function latestWorks({ shelves }: ReadTables, person: string): string[] {
  const ownAgent = shelfOf({ person, conversation: conversationOf({ owner: { account: person } }) });
  const personal = new Set(shelves.keys([ownAgent]).map(([, , work]) => work));
  return shelves
    .listIntact([shelfOf({ person })], { newestFirst: true, limit: WORKS_REACH + personal.size })
    .map(({ work }) => work)
    .filter((work) => !personal.has(work))
    .slice(0, WORKS_REACH);
}

/** One for each room in which the person has an open thread of this Work, made from that room alone. */
function openIn(parts: WorkParts, work: string, account: string): OpenWork[] {
  const { store, clock } = parts;
  if (isAside(work)) return [];
  const summary = store.summaries.require([work]);
  const isOld = (at: number) => clock.now() - at > OPEN_MS;
  const isUnfinished = () =>
    store.unfinished.has([work]) || goalsOfWork(store, work).some((id) => store.openGoals.has([id]));
  if (isOld(summary.askedAt) && !isUnfinished()) return [];
  // With several rooms, the limit is for each, so that talk in one cannot push a request out of another.
  const inputs = store.inputs.listIntact([work], {
    newestFirst: true,
    limit: summary.rooms ? undefined : INPUTS_REACH,
  });
  return Object.entries(roomsOf(summary)).flatMap(([conversation, people]) => {
    const askedAt = people[account];
    if (askedAt === undefined) return [];
    const standing = standingIn(parts, work, conversation);
    const isQuiet = isOld(Math.max(...Object.values(people)));
    const isOpen = ({ destination }: SpokenInput) =>
      standing.unfinished.has(destination.thread) || !(isQuiet || isOld(linkOf(store, destination).activeAt));
    const request = inputs
      .filter(
        (input) =>
          'destination' in input && 'thread' in input.destination && input.destination.conversation === conversation,
      )
      .slice(0, INPUTS_REACH)
      .filter(wantsTurn)
      .findLast((input) => input.author === account && isOpen(input));
    return request ? [{ work, request, askedAt, status: HOME.works.status(standing, account) }] : [];
  });
}
