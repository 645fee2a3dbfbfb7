const CODE = /(```[^]*?(?:```|$)|`[^`\n]+`)/;
const TAG = '<(think|thinking|thought|reasoning|scratchpad)>';
/** A tag that is never closed is reasoning only where it opens a line. Elsewhere it is being talked about. */
const REASONING = new RegExp(String.raw`${TAG}[^]*?</\1>|(?<=^|\n)${TAG}[^]*`, 'gi');
/**
 * Words that other agents use to mean "post nothing", and that models have learnt. Here only the tool means that.
 * They count on a line of their own or after the last sentence, since a source may use them as plain words.
 */
const CONTROL_WORD =
  /(?<=^|\n|[.!?] )[[<(]?(?:NO_REPLY|NO_RESPONSE|HEARTBEAT_OK|stay_silent(?:\(\))?|\[SILENT\]|\[NO REPLY\])[\]>)]?\.?[ \t]*(?=\n|$)/g;
const OUR_TAGS = /<\/?(?:your_earlier_answer|answer|final)>/gi;

/** A model's text without what was not meant for the thread: reasoning, control words and wrapping tags. */
export function forReaders(text: string): string {
  // Code is left as it is, but reasoning may hold code, so code is masked while reasoning is looked for.
  const masked = mapParts(
    text,
    (prose) => prose,
    (code) => ' '.repeat(code.length),
  );
  let spoken = text;
  for (const { index, 0: found } of [...masked.matchAll(REASONING)].toReversed()) {
    spoken = spoken.slice(0, index) + spoken.slice(index + found.length);
  }
  return mapParts(
    spoken,
    (prose) => prose.replace(CONTROL_WORD, '').replace(OUR_TAGS, ''),
    (code) => code,
  ).trim();
}

function mapParts(text: string, onProse: (prose: string) => string, onCode: (code: string) => string): string {
  return text
    .split(CODE)
    .map((part, index) => (index % 2 === 0 ? onProse(part) : onCode(part)))
    .join('');
}
