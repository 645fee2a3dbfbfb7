import { resolve } from 'node:path';
import { restoreBackup } from '../backup/restore.js';
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { print } from '../fitting.js';
import { createLog } from '../log.js';
import { switchesOf } from '../memory/proof.js';
import { DONE } from '../wording/backups.js';
import { localTime } from './looking.js';

export async function restore(folder: string, options: { config: string }): Promise<void> {
  const { dataDir, memory } = openConfig(options.config, createLog())();
  const errand = { dataDir, directory: resolve(folder), clock: systemClock, onStep: console.log };
  const { backupAt, aside, expired } = await restoreBackup(errand);
  const lines = [
    DONE.restore(localTime(backupAt), dataDir),
    aside && DONE.aside(aside),
    expired > 0 && DONE.expired(expired),
    switchesOf(memory, dataDir).write === 'unchecked' && DONE.memoryCheck,
    DONE.next,
  ];
  print(lines.filter(Boolean).join('\n'));
}
