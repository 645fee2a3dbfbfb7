import type { Readable, Writable } from 'node:stream';
import * as clack from '@clack/prompts';
import { ThreadworkError } from '../errors.js';
import { printable } from '../text.js';
import { INIT } from '../wording/init.js';
import { Cancelled, oneLine, type Accept, type Choice, type Dialogue, type Questions } from './dialogue.js';
import { unaccented } from './members.js';

export const CANCELLED_STATUS = 130;
const ROWS_SHOWN = 8;
/** The guide line and its padding. */
const MARGIN = 4;

interface Streams {
  input: Readable;
  output: Writable & { columns?: number };
}

/** Plain lines, and no questions. Progress and warnings go to standard error. */
export function plainDialogue(): Dialogue {
  return {
    say: (text) => console.log(`${printable(text)}\n`),
    warn: (text) => console.error(`Warning: ${printable(text)}\n`),
    link: (url) => console.log(`${url}\n`),
    during(label, work) {
      const progress = (text: string) => console.error(`${oneLine(text)}...`);
      progress(label);
      return work(progress);
    },
  };
}

export function terminalDialogue(streams: Streams): Dialogue {
  const { output } = streams;
  return {
    ask: questions(streams),
    say: (text) => clack.log.info(wrapped(text, output), streams),
    warn: (text) => clack.log.warn(wrapped(text, output), streams),
    link: (url) => void output.write(`\n${url}\n\n`),
    async during(label, work) {
      // Left to itself, the spinner exits at Ctrl-C as if all were well, and carries on after a signal.
      const onExit = () => void (process.exitCode ||= CANCELLED_STATUS);
      const onCancel = () => process.exit(CANCELLED_STATUS);
      process.once('exit', onExit);
      const spinner = clack.spinner({ ...streams, onCancel, cancelMessage: INIT.cancelled, withGuide: false });
      spinner.start(oneLine(label));
      try {
        return await work((text) => spinner.message(oneLine(text)));
      } finally {
        spinner.clear();
        process.off('exit', onExit);
      }
    },
  };
}

function questions(streams: Streams): Questions {
  const common = (message: string) => ({ ...streams, message: printable(message) });
  const listing = <T>(message: string, choices: readonly Choice<T>[]) => ({
    ...common(message),
    maxItems: ROWS_SHOWN,
    options: choices.map(({ label, hint }, index) => ({ value: String(index), label, hint })),
  });
  const one = <T>(choices: readonly Choice<T>[], index: string): T => {
    const choice = choices[Number(index)];
    if (!choice) throw new Cancelled();
    return choice.value;
  };

  async function accepted<T>(accept: Accept<T>, prompt: (validate: Validate) => Promise<string | Cancel>): Promise<T> {
    let result: { value: T } | undefined;
    const validate: Validate = async (typed = '') => {
      try {
        result = { value: await accept(typed.trim()) };
        return undefined;
      } catch (error) {
        if (error instanceof ThreadworkError) return wrapped(error.message, streams.output).replaceAll('\n', '\n   ');
        throw error;
      }
    };
    await answer(prompt(validate));
    if (!result) throw new Cancelled();
    return result.value;
  }

  return {
    text: (message, accept, placeholder) =>
      accepted(accept, (validate) => clack.text({ ...common(message), placeholder, validate })),
    secret: (message, accept) =>
      accepted(accept, (validate) => clack.password({ ...common(message), clearOnError: true, validate })),
    choose: async (message, choices) => one(choices, await answer(clack.select(listing(message, choices)))),
    async search(message, choices) {
      const validate = (index: unknown) => (index === undefined ? INIT.noMatch : undefined);
      return one(choices, await answer(clack.autocomplete({ ...listing(message, choices), filter, validate })));
    },
    async searchSeveral(message, choices, options) {
      const ticked = await answer(clack.autocompleteMultiselect({ ...listing(message, choices), ...options, filter }));
      const picked = choices.filter((_, index) => ticked.includes(String(index)));
      // The prompt itself leaves only a count behind.
      if (picked.length > 0)
        clack.log.message(
          picked.map(({ label }) => label),
          { ...streams, spacing: 0 },
        );
      return picked.map(({ value }) => value);
    },
    confirm: (message, initialValue) => answer(clack.confirm({ ...common(message), initialValue })),
  };
}

type Cancel = typeof clack.CANCEL_SYMBOL;
type Validate = (typed: string | undefined) => Promise<string | undefined>;

async function answer<T>(prompt: Promise<T | Cancel>): Promise<T> {
  const value = await prompt;
  if (clack.isCancel(value)) throw new Cancelled();
  return value;
}

/** Every word, in any order, with or without accents. */
function filter(search: string, { label = '' }: { label?: string }): boolean {
  const text = unaccented(label);
  return unaccented(search)
    .split(' ')
    .every((word) => text.includes(word));
}

/** Breaks lines between words, and keeps each one's indent. A terminal would break them anywhere, across the guide. */
function wrapped(text: string, { columns }: Streams['output']): string {
  const lines = printable(text).split('\n');
  return lines
    .flatMap((line) => {
      const indent = /^ *(?:\d\. )?/.exec(line)?.[0] ?? '';
      const width = Math.max(20, (columns || 80) - MARGIN - indent.length);
      const parts = line.slice(indent.length).match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S+`, 'g')) ?? [''];
      return parts.map((part, index) => (index === 0 ? indent : ' '.repeat(indent.length)) + part);
    })
    .join('\n');
}
