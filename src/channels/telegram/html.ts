// Telegram's HTML, written from styled text.
import { escapeMarkup } from '../../text.js';

/** A style is the tags that open it, such as `<b><i>`. There is one for each UTF-16 unit of the text. */
export interface Styled {
  text: string;
  styles: string[];
}

export const CODE = '<code>';
export const PRE = '<pre>';
/** Longer than this, a link would leave little room for others in its message. */
const MAX_ANCHOR_BYTES = 1900;

/** A domain, an IP address, a scheme, a @name or a /command. It errs towards yes, which only costs a change of font. */
const TAPPABLE = /\.\p{L}[\p{L}\p{N}]|\d\.\d+\.\d+\.\d|:\/\/|@\w|(?<![\p{L}\p{N}])\/\w/u;
/** A word without the brackets and the punctuation around it. */
const WORD = /([^ \t\n("'“‘](?:[^ \t\n]*[^ \t\n.,;:!?)"'”’])?)[.,;:!?)"'”’]*/g;

/** Whether Telegram might make a link of any of it, unasked. */
export function isTappable(text: string): boolean {
  // Telegram takes out some invisible characters before it looks.
  return TAPPABLE.test(text) || TAPPABLE.test(text.replace(/[\p{Cf}\p{M}]/gu, ''));
}

/** The style of a link, if Telegram would take the address. It drops any other without a word. */
export function linkTo(url: string): string | undefined {
  const isWeb = /^https?:\/\/[^\s\p{C}]+$/iu.test(url) && URL.canParse(url) && new URL(url).hostname.includes('.');
  const anchor = `<a href="${escapeMarkup(url).replaceAll('"', '&quot;')}">`;
  return isWeb && Buffer.byteLength(anchor) <= MAX_ANCHOR_BYTES ? anchor : undefined;
}

/** Telegram looks for addresses across bold and italics, but not in code, so that is how any that is no link is shown. */
export function shielded({ text, styles: given }: Styled): Styled {
  const styles = [...given];
  for (const { 1: word = '', index } of text.matchAll(WORD)) {
    if (!isTappable(word)) continue;
    for (let at = index; at < index + word.length; at += 1)
      if (!/^<(?:a |pre)/.test(styles[at] ?? '')) styles[at] = CODE;
  }
  return { text, styles };
}

export function toHtml({ text, styles }: Styled): string {
  let [html, start] = ['', 0];
  for (const [at, style] of styles.entries()) {
    if (styles[at + 1] === style) continue;
    const closing = (style.match(/(?<=<)\w+/g) ?? []).map((name) => `</${name}>`).toReversed();
    html += style + escapeMarkup(text.slice(start, at + 1)) + closing.join('');
    start = at + 1;
  }
  return html;
}
