import { z } from 'zod';

const Line = z.looseObject({ time: z.string(), level: z.string(), msg: z.string().optional() });

const COLOURS: Record<string, number> = { info: 32, warn: 33, error: 31 };
const FAINT = 2;

/** Control characters, line breaks, and the marks that turn the direction of a line. */
const ACTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One of the log's JSON lines, for a person: `14:05:09 WARN  Slack cannot be reached  code=ECONNREFUSED`. */
export function readableLine(json: string, { inColour = false } = {}): string {
  const { time, level, msg = '', ...fields } = Line.parse(JSON.parse(json));
  const paint = (colour: number | undefined, text: string) =>
    inColour && text ? `\u001B[${colour ?? FAINT}m${text}\u001B[0m` : text;
  const head = [
    paint(FAINT, new Date(time).toLocaleTimeString('sv')),
    paint(COLOURS[level], level.toUpperCase().padEnd(5)),
    inert(msg),
  ];
  const tail = paint(FAINT, inert(pairsOf('', fields).join(' ')));
  return `${head.join(' ')}${tail && `  ${tail}`}\n`;
}

function pairsOf(name: string, value: unknown): string[] {
  if (typeof value === 'object' && value !== null && !Array.isArray(value))
    return Object.entries(value).flatMap(([key, inner]) => pairsOf(name ? `${name}.${key}` : key, inner));
  return [`${name}=${typeof value === 'string' && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value)}`];
}

/** A file's name can hold anything. Shown as escapes, it can neither drive the terminal nor forge a line. */
function inert(text: string): string {
  return text.replace(ACTIVE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
