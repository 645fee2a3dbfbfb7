import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { ThreadworkError } from '../../src/errors.js';
import { addSampleTeam } from '../../src/sandbox/sample-team.js';
import { Sandbox } from '../../src/sandbox/sandbox.js';
import { Cancelled } from '../../src/setup/dialogue.js';
import { setUp } from '../../src/setup/set-up.js';
import { tempDir } from '../support/basics.js';

export const CTRL_C = Symbol('Ctrl-C');
export const ENTER = Symbol('Enter');

/** A folder and a workspace in which init runs in this process. */
export async function desk(files = {}) {
  const sandbox = await Sandbox.start();
  onTestFinished(() => sandbox.close());
  addSampleTeam(sandbox.workspace);
  const dir = tempDir(files);
  const read = (name) => readFileSync(join(dir, name), 'utf8');

  async function run(flags, env, script?) {
    const shown: string[] = [];
    const show = (text) => void shown.push(text);
    const during = (label, work) => (show(label), work(show));
    const dialogue = { say: show, warn: show, link: show, during, ask: script && person(script, show) };
    const source = flags.source && join(dir, flags.source);
    // The address is always the sandbox's, whatever else a test leaves out.
    const real = { SLACK_API_URL: sandbox.env.SLACK_API_URL, ...env };
    await setUp({ ...flags, config: join(dir, flags.config ?? 'threadwork.yaml'), source }, real, dialogue);
    expect(script ?? []).toEqual([]);
    return shown.join('\n');
  }

  return {
    dir,
    sandbox,
    slack: sandbox.workspace,
    read,
    config: () => parse(read('threadwork.yaml')),
    names: () => readdirSync(dir).toSorted(),
    fromFlags: (flags = {}, env: object = sandbox.env) =>
      run({ owner: 'Fran Founder', provider: 'offline', ...flags }, env),
    /** Each step is a part of the question that is expected, and the answer. */
    interview: (script, flags = {}, env = {}) => run(flags, env, [...script]),
  };
}

function person(script, show) {
  const next = (message) => {
    show(message);
    const [expected, answer] = script.shift() ?? ['no more questions'];
    expect(message).toContain(expected);
    if (answer === CTRL_C) throw new Cancelled();
    return answer;
  };
  const type = async (message, accept) => {
    const answer = next(message);
    try {
      return await accept(answer === ENTER ? '' : answer);
    } catch (error) {
      if (!(error instanceof ThreadworkError)) throw error;
      show(error.message);
      return type(message, accept);
    }
  };
  const pick = (choices, words) => {
    for (const { label } of choices) show(label);
    const found = words === ENTER ? choices.slice(0, 1) : choices.filter(({ label }) => label.includes(words));
    expect(found).toHaveLength(1);
    return found[0].value;
  };
  const choose = async (message, choices) => pick(choices, next(message));
  return {
    text: type,
    secret: type,
    choose,
    search: choose,
    async searchSeveral(message, choices) {
      const answer = next(message);
      return answer === ENTER ? [] : answer.map((words) => pick(choices, words));
    },
    async confirm(message, standard) {
      const answer = next(message);
      return answer === ENTER ? standard : answer;
    },
  };
}
