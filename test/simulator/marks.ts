// Words that show where a text came from, wherever it turns up.

export const OPEN = 'OPENFACT';
export const SECRET = 'SECRETFACT';

/** What only some may read: finance, and `echo7`, which is the model's retelling of message 7 in free text. */
export const RESTRICTED = /SECRETFACT\d|echo\d+/g;

/** All that a model has been shown, as it would pass it on in a note, a title or a tool's arguments. */
export function retell(shown: string): string {
  const echoes = shown.replaceAll(/word(\d+)v\d+/g, 'echo$1');
  return [...new Set(echoes.match(RESTRICTED))].join(' ');
}

/** A change is known by this word in its free text, or else by the year of its due date. */
export const markOf = (change: number) => `change${change}x`;
export const yearOf = (change: number) => String(2030 + change);

/** How a draft says that a change has been made. */
export const boastOf = (change: number) => `DID${change}`;
