import { constants, existsSync, promises as disk, statSync, type Stats } from 'node:fs';
import { openConfig } from '../config/config.js';
import { envFileOf, environmentFor } from '../config/env-file.js';
import { codeOf } from '../errors.js';
import { quiet } from '../slack/inquiry.js';
import { SETTINGS as SAY } from '../wording/doctor.js';
import { failed, note, ok, orFail, warning, type Check } from './check.js';

export const configuration: Check = {
  id: 'configuration',
  title: 'Configuration',
  async *run({ configFile, known }) {
    const refusal = await disk.access(configFile, constants.R_OK).then(() => undefined, codeOf);
    if (refusal) return yield failed(refusal === 'EACCES' ? SAY.locked(configFile) : SAY.missing(configFile));
    known.config = await orFail(() => openConfig(configFile, quiet)(), SAY.correct);
    yield ok(SAY.valid(configFile));
  },
};

export const trial: Check = {
  id: 'trial',
  title: 'Trial mode',
  *run({ known }) {
    const policy = known.config?.policy;
    if (!policy?.trial) return;
    const { people, channels } = policy.trial;
    yield note(SAY.trial(people && [...new Set([policy.owner, ...people].map(({ name }) => name))], channels));
  },
};

export const secrets: Check = {
  id: 'env',
  title: 'Secrets',
  async *run({ configFile, shell, known }) {
    const file = envFileOf(configFile);
    const saved = await orFail(() => environmentFor(configFile, {}), SAY.ownEnv(file));
    known.env = environmentFor(configFile, shell);
    const stats = existsSync(file) ? statSync(file) : undefined;
    if (!stats?.isFile()) return yield note(SAY.noEnv(file));
    yield isOpenToOthers(stats) ? failed(SAY.openEnv(file)) : ok(SAY.privateEnv(file));
    // Someone who mends the file would otherwise go on seeing the old token refused.
    for (const [name, value] of Object.entries(saved))
      if (known.env[name]?.trim() !== value?.trim()) yield warning(SAY.overridden(name));
  },
};

/** Windows has no such modes, and reports every file as open. */
export function isOpenToOthers({ mode }: Stats): boolean {
  return process.platform !== 'win32' && (mode & 0o077) !== 0;
}
