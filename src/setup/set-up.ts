import { relative, resolve } from 'node:path';
import { environmentFor } from '../config/env-file.js';
import type { Environment } from '../config/environment.js';
import { DAILY_DOLLARS } from '../config/running-entries.js';
import { INIT } from '../wording/init.js';
import { DEFAULT_NAME } from './app-link.js';
import { configText } from './config-text.js';
import { connect } from './connect.js';
import { Cancelled, fromFlag, refuse, type Dialogue } from './dialogue.js';
import { writeSetup } from './files.js';
import { requireFlags, type InitFlags } from './flags.js';
import { chooseLists } from './lists.js';
import { chooseModel } from './model.js';
import { chooseTeam } from './people.js';
import { placeFor } from './place.js';
import { chooseSource, sourceFolder } from './source.js';

/** All of `threadwork init`. Each step takes its flags, and asks for the rest. Nothing is written until the last. */
export async function setUp(flags: InitFlags, real: Environment, dialogue: Dialogue): Promise<void> {
  const { ask } = dialogue;
  const place = placeFor(flags.config);
  if (place.isTaken && !flags.force) {
    if (!ask) refuse(INIT.exists(flags.config));
    if (!(await ask.confirm(INIT.replace(flags.config), false))) throw new Cancelled();
  }
  requireFlags(flags, { canAsk: ask !== undefined });
  const { source: folder } = flags;
  if (folder !== undefined) await fromFlag('--source', () => sourceFolder(folder, place));
  const env = environmentFor(place.configFile, real);

  const slack = await connect(flags, env, dialogue);
  const { workspace } = slack;
  const accounts = await dialogue.during(INIT.readingMembers(), (progress) =>
    workspace.accounts((count) => progress(INIT.readingMembers(count))),
  );
  const handle = accounts.find(({ id }) => id === workspace.self.user)?.displayName ?? slack.name ?? DEFAULT_NAME;
  if (slack.name && slack.name !== handle) dialogue.warn(INIT.otherName(slack.name, handle));
  const model = await chooseModel(flags, env, dialogue);
  const team = await chooseTeam(flags, accounts, dialogue);
  const hasMemory = flags.memory ?? (await ask?.confirm(INIT.memory, false)) ?? false;
  const rooms = { workspace, team, handle };
  const lists = await chooseLists(flags.list, rooms, dialogue);
  const source = await chooseSource(flags, place, rooms, dialogue);

  const plan = { name: slack.name ?? handle, team, model: model.entry, hasMemory, lists, source };
  const variables = { ...slack.variables, ...model.variables };
  const written = writeSetup(place, configText(plan, place), variables);

  dialogue.say(INIT.written(written.map(({ kind, path }) => ({ kind, path: relative('.', path) }))));
  for (const [name, value] of Object.entries(variables))
    if ((real[name]?.trim() || value) !== value) dialogue.warn(INIT.shadowed(name));
  if (place.isTaken) dialogue.warn(INIT.notCarriedOver);
  if (!source) dialogue.warn(INIT.noSource);
  dialogue.say(INIT.trial(team.owner, DAILY_DOLLARS));
  dialogue.warn(INIT.sleep);
  const channels = [source, ...lists].flatMap((one) => (typeof one?.audience === 'object' ? [one.audience.name] : []));
  const config =
    place.configFile === resolve('threadwork.yaml')
      ? undefined
      : flags.config.startsWith('~')
        ? place.configFile
        : flags.config;
  dialogue.say(INIT.next({ handle, channels: [...new Set(channels)], config }));
}
