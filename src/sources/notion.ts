/** Notion ends the name of each exported page and folder with its ID, and a whole database's with `_all` after that. */
const ID = /(?<=[^/])(?: [\da-f]{32})+(?=(?:_all)?(?:\.\w+)?(?:\/|$))/gi;

export function withoutNotionIds(path: string): string {
  return path.replace(ID, '');
}
