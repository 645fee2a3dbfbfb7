import type { Gate } from '../access/gate.js';
import type { Channel, Profile } from '../actors/channel.js';
import type { ReadTables } from '../persistence/store.js';
import { TASK_RESULTS } from '../wording/task-prompts.js';
import type { SeenTask } from './task-board.js';
import { isNone } from './task-changes.js';
import type { ToolContext } from './tool.js';

interface AssigneeParts {
  store: ReadTables;
  channel: Channel;
}

/**
 * The accounts behind the names that a model gives. A name is never an identity, so this only says whose review it
 * needs. People whom the message mentions come first, and a name that fits two people fits nobody.
 */
export async function accountsFor(
  parts: AssigneeParts,
  names: readonly string[],
  tasks: readonly SeenTask[],
  { asked, gate }: ToolContext,
): Promise<string[] | { problem: string }> {
  const accounts: string[] = [];
  let others: Profile[] | undefined;
  const mentioned = await profilesOf(parts.channel, mentionedIn(parts, asked, gate));
  for (const name of names.filter((one) => !isNone(one))) {
    if (/^(?:me|myself)$/i.test(name.trim())) {
      accounts.push(asked.author);
      continue;
    }
    let found = called(name, mentioned);
    if (found.length === 0) found = called(name, (others ??= await peopleAround(parts, asked.conversation, tasks)));
    const [person, second] = found;
    if (!person || second) return { problem: TASK_RESULTS.whoIs(name, Boolean(second)) };
    accounts.push(person.account);
  }
  return accounts;
}

function mentionedIn({ store, channel }: AssigneeParts, asked: ToolContext['asked'], gate: Gate): string[] {
  const input = store.inputs.require([asked.work, asked.input]);
  return 'text' in input ? (channel.mentionsIn?.(gate.admit(input.text) ?? '') ?? []) : [];
}

async function peopleAround({ channel }: AssigneeParts, conversation: string, tasks: readonly SeenTask[]) {
  const room = await channel.audience(conversation);
  const readers = room.ok ? room.value.audience.readers.map(({ account }) => account) : [];
  return profilesOf(channel, [...readers, ...tasks.flatMap(({ cells }) => cells.assignees)]);
}

export async function profilesOf(channel: Channel, accounts: readonly string[]): Promise<Profile[]> {
  const profiles: Profile[] = [];
  for (const account of new Set(accounts)) {
    const profile = await channel.profile(account);
    if (profile.ok && profile.value.standing !== 'app') profiles.push(profile.value);
  }
  return profiles;
}

export function called(name: string, people: readonly Profile[]): Profile[] {
  const wanted = name.replace(/^@/, '').trim().toLowerCase();
  const exact = people.filter((person) => person.name.toLowerCase() === wanted);
  return exact.length > 0 ? exact : people.filter((person) => person.name.toLowerCase().split(/\s+/).includes(wanted));
}
