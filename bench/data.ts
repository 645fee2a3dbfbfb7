// Finding an evaluation's data, which is not in the repository.
import { existsSync, readdirSync, statSync } from 'node:fs';

export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** In order. None, if there is no such folder. */
export function namesIn(folder: string, ending: string): string[] {
  const isFolder = existsSync(folder) && statSync(folder).isDirectory();
  return (isFolder ? readdirSync(folder) : []).filter((name) => name.endsWith(ending)).toSorted();
}
