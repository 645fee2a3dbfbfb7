import { BUILT_IN_LABELS, OWNER, PUBLIC, TEAM } from '../access/labels.js';
import { Conversation } from '../config/fields.js';
import type { Conversation as Channel } from '../slack/inquiry.js';
import { INIT } from '../wording/init.js';
import { oneLine, refuse, type Questions } from './dialogue.js';
import type { Team } from './people.js';
import type { Workspace } from './workspace.js';

/** A label, or a channel. */
export type Audience = string | Channel;

export interface Rooms {
  workspace: Workspace;
  team: Team;
  /** The assistant's name in Slack. */
  handle: string;
}

/** The narrowest comes first, so that a hasty Enter opens nothing up. */
export async function askAudience(ask: Questions, message: string, rooms: Rooms): Promise<Audience> {
  const { team } = rooms;
  const option = (label: string) => ({ value: label, label: INIT.audience(label, team) });
  for (;;) {
    const label = await ask.choose<string | undefined>(message, [
      ...[OWNER, ...team.labels.keys()].map(option),
      { value: undefined, label: INIT.aChannel },
      ...[TEAM, PUBLIC].map(option),
    ]);
    const audience =
      label ?? (await ask.text(INIT.channel, async (typed) => typed && findChannel(typed, rooms), INIT.goBack));
    if (audience) return audience;
  }
}

/** A bare word is only ever a label: a channel of the same name may have quite other people in it. */
export async function findAudience(written: string, rooms: Rooms): Promise<Audience> {
  const labels = [...BUILT_IN_LABELS, ...rooms.team.labels.keys()];
  const label = labels.find((one) => one === written.trim().normalize('NFC').toLowerCase());
  if (label !== undefined) return label;
  if (written.trim().startsWith('#') || channelIdIn(written)) return findChannel(written.trim(), rooms);
  return refuse(INIT.unknownAudience(oneLine(written), labels));
}

async function findChannel(written: string, { workspace, handle }: Rooms): Promise<Channel> {
  const id = channelIdIn(written);
  const name = written.replace(/^#/, '').toLowerCase();
  const found = id ? [await workspace.channel(id)] : (await workspace.channels()).filter((one) => one.name === name);
  if (found.length > 1) refuse(INIT.twoChannels(oneLine(written)));
  const channel = found[0] ?? refuse(INIT.unknownChannel(oneLine(written), handle));
  return { ...channel, name: oneLine(channel.name) };
}

/** The name of a channel has no capitals. */
function channelIdIn(written: string): string | undefined {
  const id = /^(?:https:\/\/[^/]+\/(?:archives|client\/\w+)\/)?([A-Z\d]+)(?:[/?].*)?$/.exec(written.trim())?.[1];
  return Conversation.safeParse(id).data;
}
