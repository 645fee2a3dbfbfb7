import { withLists } from '../actors/actions/list-evidence.js';
import type { Channel, Read, Room } from '../actors/channel.js';
import { ALL_MEMBERS, withAllMembers } from '../actors/memory/all-members.js';
import { Scopes, type Scope } from '../actors/scope/scope.js';
import type { Clock } from '../clock.js';
import type { Config } from '../config/config.js';
import { ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { Library } from '../sources/library.js';
import { ACCESS_ERRORS } from '../wording/access.js';
import type { Situation } from './access-reasons.js';
import { assumedProfile, SOME_MEMBER, type Workspace } from './access-workspace.js';

/** Stands for the asker's DM. Slack would have to open the real one to give its ID. */
export const THEIR_DM = 'dm';

export interface AccessParts {
  config: Config;
  workspace: Workspace;
  clock: Clock;
  log: Log;
}

/** The scope that a turn would get, from the code that gives turns theirs, and the facts that went into it. */
export async function readScope(
  { config, workspace, clock, log }: AccessParts,
  author: string,
  conversation: string,
): Promise<{ scope: Scope; situation: Situation }> {
  const { policy, lists, memory } = config;
  const profile: Channel['profile'] = (account) =>
    account === SOME_MEMBER.account
      ? Promise.resolve({ ok: true, value: assumedProfile(account) })
      : workspace.profile(account);
  const direct = async (): Promise<Read<Room>> => {
    const read = await profile(author);
    if (!read.ok) return read;
    const audience = { conversation, open: false, shared: false, readers: [read.value] };
    return { ok: true, value: { name: 'a direct message', audience } };
  };
  const channel = withAllMembers(onlyLooking(profile, (id) => (id === THEIR_DM ? direct() : workspace.audience(id))));

  // The library is asked only which conversations it names, which starts no process.
  const library = new Library({ config: () => config, clock, log });
  const configured = withLists(
    library,
    () => lists,
    () => policy,
  );
  const others = [...configured.conversations(), ...(memory.read || memory.write ? [ALL_MEMBERS] : [])];
  // Read beforehand, since a scope whose reads took long is refused as stale.
  await profile(author);
  const reads = await Promise.all(others.map(async (other) => [other, await channel.audience(other)] as const));

  const sources = { ...configured, conversations: () => others };
  const scopes = new Scopes({ channel, sources, clock, policy: () => policy });
  const read = await scopes.read({ author, destination: { conversation } });
  if (!read.ok) throw new ThreadworkError('unavailable', ACCESS_ERRORS.unreadable(read.code));
  const { requester, room } = read.value;
  const elsewhere = reads.flatMap(([, other]) => (other.ok ? [other.value.audience] : []));
  const failures = new Map(reads.flatMap(([id, other]) => (other.ok ? [] : [[id, other.code] as const])));
  return { scope: read.value, situation: { policy, requester, room: room.audience, elsewhere, failures } };
}

function onlyLooking(profile: Channel['profile'], audience: Channel['audience']): Channel {
  const no = (): never => {
    throw new Error('Reading a scope needs only audiences and profiles');
  };
  return { profile, audience, history: no, plain: no, compose: no, send: no, find: no, showWorking: no };
}
