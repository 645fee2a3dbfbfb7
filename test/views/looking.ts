import { threadwork } from '../support/command.js';

/** The commands that look at a world's store. Columns are closed up. */
export function lookingAt({ configFile }) {
  const print = (args) => threadwork([...args, '--config', configFile]);
  const json = async (...args) => JSON.parse((await print([...args, '--json'])).out);
  return {
    json,
    run: (...args) => print(args).then(({ out, err }) => (out + err).replace(/ +/g, ' ')),
    listed: async (...filter) => (await json('works', ...filter)).works.map(({ id }) => id),
  };
}

export const inOrder = (...parts: string[]) =>
  new RegExp(parts.map((part) => part.replace(/[().|+]/g, '\\$&')).join('.*'), 's');
