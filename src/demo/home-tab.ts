import type { Thread } from '../persistence/records.js';
import type { HomeView } from '../sandbox/blocks.js';
import { threadOfLink } from '../slack/links.js';

/** One block of a published Home. A `section` is in Slack's markup, and the others are plain text. */
export interface HomeBlock {
  style: 'header' | 'section' | 'context';
  text: string;
  link?: Thread & { label: string };
  button?: { label: string; value: string };
}

/** What the runtime published, with each link turned into the thread that it opens. */
export function homeTabOf({ blocks }: HomeView): HomeBlock[] {
  return blocks.flatMap((block): HomeBlock[] => {
    if (block.type === 'divider') return [];
    if (block.type === 'header') return [{ style: 'header', text: block.text.text }];
    if (block.type === 'section') {
      const { accessory } = block;
      const button = accessory?.value ? { label: accessory.text.text, value: accessory.value } : undefined;
      return [{ style: 'section', text: block.text.text, button }];
    }
    const textOf = (type: string) => block.elements.find((element) => element.type === type)?.text ?? '';
    const [, url = '', label = ''] = /^<(.+)\|(.+)>$/.exec(textOf('mrkdwn')) ?? [];
    const thread = threadOfLink(url);
    return [{ style: 'context', text: textOf('plain_text'), link: thread && { ...thread, label } }];
  });
}
