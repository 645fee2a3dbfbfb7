import { z } from 'zod';
import { Labelled } from '../access/gate.js';
import { conversationLabel } from '../access/labels.js';
import type { Channel } from '../actors/channel.js';
import type { Attachments } from '../actors/turn/attachments.js';
import { startOf } from '../text.js';
import { GAPS } from '../wording/notices.js';
import { TOOL_DESCRIPTIONS, TOOL_RESULTS } from '../wording/prompts.js';
import { defineTool, type Tool } from './tool.js';

const DAY_MS = 86_400_000;
const MAX_DAYS = 31;
/** About 10,000 tokens. */
const CHANNEL_CHARS = 40_000;
const MESSAGE_CHARS = 2000;

/** It takes no conversation: there is only the one that the turn is in. */
export function readChannel(channel: Channel): Tool {
  return defineTool({
    name: 'read_channel',
    description: TOOL_DESCRIPTIONS.readChannel,
    input: z.object({ days: z.int().min(1).max(MAX_DAYS).optional() }),
    async run({ days = 7 }, { asked, gate, notes, signal }) {
      const { conversation, at } = asked;
      const read = await channel.recent?.(conversation, at - days * DAY_MS, signal);
      if (!read || (!read.ok && read.why === 'gone')) return TOOL_RESULTS.noChannel;
      if (!read.ok) {
        notes.gaps.push(GAPS.channelUnreadable);
        return TOOL_RESULTS.channelUnreadable;
      }
      // What was said after the question may still be waiting for its own turn.
      const before = read.value.messages.filter((message) => message.at <= at && message.id < asked.input);
      const messages = gate.admit(new Labelled(before, [conversationLabel(conversation)])) ?? [];
      const lines = [];
      let room = CHANNEL_CHARS;
      for (const message of messages.toSorted((a, b) => (a.id < b.id ? 1 : -1))) {
        const words = await channel.plain(message.text);
        const text = words.length > MESSAGE_CHARS ? `${startOf(words, MESSAGE_CHARS)} [cut: too long]` : words;
        if ((room -= text.length + 100) < 0) break;
        const profile = await channel.profile(message.author);
        lines.unshift({ ...message, text, by: profile.ok ? profile.value : ('unknown' as const) });
      }
      const asker = await channel.profile(asked.author);
      const isPartial = read.value.isPartial || lines.length < messages.length;
      return TOOL_RESULTS.channel(lines, { days, isPartial, timeZone: asker.ok ? asker.value.timeZone : 'UTC' });
    },
  });
}

export function readAttachment(attachments: Attachments): Tool {
  return defineTool({
    name: 'read_attachment',
    description: TOOL_DESCRIPTIONS.readAttachment,
    input: z.object({ name: z.string(), page: z.int().min(1).optional() }),
    async run({ name, page = 1 }, { asked, gate, notes, signal }) {
      const file = await attachments.read(asked, name, page, gate, signal);
      if (!file) return TOOL_RESULTS.noAttachment;
      const problem = file.image ? GAPS.olderImage : file.problem;
      if (problem) notes.gaps.push(GAPS.attachment(name, problem));
      return TOOL_RESULTS.attachment({ ...file, image: undefined, problem });
    },
  });
}
