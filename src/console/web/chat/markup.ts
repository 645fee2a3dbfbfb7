export interface Span {
  style: 'plain' | 'bold' | 'italic' | 'strike' | 'code' | 'mention';
  text: string;
}

export interface Block {
  style: 'plain' | 'quote' | 'code';
  spans: Span[];
}

const INLINE =
  /<([^<>\n]+)>|`([^`\n]+)`|(?<![\p{L}\p{N}])([*_~])([^\s*_~](?:(?:[^\n*_~<]|<[^<>\n]+>)*[^\s*_~<])?)\3(?![\p{L}\p{N}])/gu;

/** Slack's markup as styled pieces of text. A link is shown with its address, and is never made one. */
export function parseMarkup(markup: string, nameOf: (id: string) => string): Block[] {
  return markup.split(/^```$/m).flatMap((part, index): Block[] => {
    if (index % 2 === 1) return [{ style: 'code', spans: [{ style: 'plain', text: unescaped(trimLines(part)) }] }];
    return part
      .split(/((?:^>.*\n?)+)/m)
      .map((run, at): Block => {
        const isQuote = at % 2 === 1;
        const text = trimLines(isQuote ? run.replace(/^> ?/gm, '') : run);
        return { style: isQuote ? 'quote' : 'plain', spans: spansOf(text, nameOf) };
      })
      .filter(({ spans }) => spans.length > 0);
  });
}

function spansOf(text: string, nameOf: (id: string) => string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: whole, 1: token, 2: code, 3: mark, 4: marked = '', index } of text.matchAll(INLINE)) {
    spans.push({ style: 'plain', text: text.slice(done, index) });
    if (token !== undefined) spans.push(tokenSpan(token, nameOf));
    else if (code !== undefined) spans.push({ style: 'code', text: code });
    else {
      const inner = marked.replace(/<([^<>]+)>/g, (_, held: string) => tokenSpan(held, nameOf).text);
      spans.push({ style: mark === '*' ? 'bold' : mark === '_' ? 'italic' : 'strike', text: inner });
    }
    done = index + whole.length;
  }
  spans.push({ style: 'plain', text: text.slice(done) });
  return spans.filter((span) => span.text !== '').map((span) => ({ ...span, text: unescaped(span.text) }));
}

function tokenSpan(token: string, nameOf: (id: string) => string): Span {
  const [target = '', label] = token.split('|');
  if (/^[@#]/.test(target)) return { style: 'mention', text: target.charAt(0) + nameOf(target.slice(1)) };
  return { style: 'plain', text: label ? `${label} (${target})` : target };
}

function trimLines(text: string): string {
  return text.replace(/^\n+/, '').trimEnd();
}

function unescaped(text: string): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}
