import { z } from 'zod';
import type { Download } from '../actors/channel.js';
import type { SlackAccess } from '../config/environment.js';
import type { Image } from '../persistence/session-records.js';
import { following } from '../signals.js';
import { DOWNLOADS } from '../wording/notices.js';
import type { SlackApi } from './api.js';

const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** As base64, this is the 5 MB that model APIs take. */
const MAX_IMAGE_BYTES = 3_750_000;
const TIMEOUT_MS = 60_000;

const Info = z.object({
  file: z.object({
    name: z.string().default(''),
    mimetype: z.string().default(''),
    size: z.number().default(0),
    mode: z.string().optional(),
    is_external: z.boolean().optional(),
    url_private: z.string().optional(),
    thumb_1024: z.string().optional(),
  }),
});

const IMAGE_MARKS: [Image['type'], RegExp][] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

/** Asks Slack afresh where the file is, so that one that has been deleted is not read. */
export async function downloadFile(
  api: SlackApi,
  access: SlackAccess,
  id: string,
  signal: AbortSignal,
): Promise<Download> {
  const info = await api.call('files.info', { file: id }, Info);
  if (!info.ok) return { problem: DOWNLOADS.refused(info.code) };
  const { name, mimetype, size, mode, is_external, url_private, thumb_1024 } = info.value.file;
  const isPicture = mimetype.startsWith('image/');
  // Slack's own smaller copy serves for a photo that is too large, or in a format that models do not take.
  const needsCopy = isPicture && (size > MAX_IMAGE_BYTES || !IMAGE_MARKS.some(([type]) => type === mimetype));
  const url = URL.parse((needsCopy ? thumb_1024 : url_private) ?? '');
  if (needsCopy && !url) return { problem: DOWNLOADS.badImage };
  if (is_external || !url || !isSlacks(url, access)) return { problem: DOWNLOADS.external };
  if (!needsCopy && size > MAX_FILE_BYTES) return { problem: DOWNLOADS.tooLarge };

  const bytes = await fetched(url, access.botToken, isPicture ? MAX_IMAGE_BYTES : MAX_FILE_BYTES, signal);
  if (typeof bytes === 'string') return { problem: bytes };
  if (isPicture) {
    const [type] = IMAGE_MARKS.find(([, mark]) => mark.test(bytes.toString('latin1', 0, 12))) ?? [];
    return type ? { image: { type, base64: bytes.toString('base64') } } : { problem: DOWNLOADS.notTheFile };
  }
  // Without access, Slack answers with its sign-in page and a status of 200.
  if (bytes.length !== size) return { problem: DOWNLOADS.notTheFile };
  // A snippet is text, whatever it is called.
  return { bytes, name: mode === 'snippet' && !/\.(?:[ct]sv|md|html?|vtt|srt)$/i.test(name) ? `${name}.txt` : name };
}

/** The token goes with the request, so it goes to Slack and nowhere else. */
function isSlacks(url: URL, { apiUrl }: SlackAccess): boolean {
  const api = new URL(apiUrl);
  return url.origin === api.origin || url.origin === `https://files.${api.host}`;
}

async function fetched(url: URL, token: string, limit: number, signal: AbortSignal): Promise<Buffer | string> {
  const ended = following(signal);
  const timer = setTimeout(() => ended.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, {
      headers: { authorization: `Bearer ${token}` },
      redirect: 'manual',
      signal: ended.signal,
    });
    if (response.status !== 200) {
      await response.body?.cancel();
      return response.status < 400 ? DOWNLOADS.notTheFile : DOWNLOADS.refused(String(response.status));
    }
    const chunks: Uint8Array[] = [];
    let length = 0;
    const body: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
    for await (const chunk of body) {
      if ((length += chunk.length) > limit) return DOWNLOADS.tooLarge;
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch {
    return DOWNLOADS.refused('no_response');
  } finally {
    clearTimeout(timer);
    ended.abort();
  }
}
