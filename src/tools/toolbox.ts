import { ThreadworkError } from '../errors.js';
import { noteGap, staySilent } from './reply-tools.js';
import { readSource, searchSources } from './source-tools.js';
import type { Tool } from './tool.js';

/** What model APIs accept. */
const TOOL_NAME = /^[\w-]{1,64}$/;

/** The tools that need nothing but a turn, then these. */
export function toolbox(added: readonly Tool[]): Tool[] {
  const tools = [searchSources, readSource, noteGap, staySilent, ...added];
  const names = tools.map(({ spec }) => spec.name);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) throw new ThreadworkError('bad_usage', `Two tools are called ${name}.`);
    if (!TOOL_NAME.test(name))
      throw new ThreadworkError('bad_usage', `The tool name "${name}" must be 1 to 64 letters, digits, - and _.`);
  }
  return tools;
}
