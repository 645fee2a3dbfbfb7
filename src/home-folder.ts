import { homedir } from 'node:os';

/** No shell expands the `~` in `--config=~/x`, or in an answer to a question. */
export function withHome(typed: string): string {
  return typed.replace(/^~(?=$|[/\\])/, () => homedir());
}
