import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { INIT } from '../wording/init.js';
import { oneLine, refuse } from './dialogue.js';

export const DEFAULT_NAME = 'JR';
/** Slack's limit for the name of an app. */
const LONGEST_NAME = 35;

const Manifest = z.looseObject({
  display_information: z.looseObject({ name: z.string() }),
  features: z.looseObject({ bot_user: z.looseObject({ display_name: z.string() }) }),
});

export function assistantName(typed: string): string {
  const name = oneLine(typed).replace(/^@/, '') || DEFAULT_NAME;
  return name.length <= LONGEST_NAME ? name : refuse(INIT.longName(LONGEST_NAME));
}

/** Opens Slack's "create an app" page, with our manifest filled in. */
export function createAppLink(name: string): string {
  const file = new URL('../../slack-manifest.json', import.meta.url);
  const manifest = Manifest.parse(JSON.parse(readFileSync(file, 'utf8')));
  manifest.display_information.name = manifest.features.bot_user.display_name = name;
  // A terminal would end the link at a quote or a bracket.
  const encoded = encodeURIComponent(JSON.stringify(manifest)).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encoded}`;
}
