import { resolve } from 'node:path';
import { takeBackup } from '../backup/backup.js';
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { print } from '../fitting.js';
import { createLog } from '../log.js';
import { DONE } from '../wording/backups.js';

export async function backup(folder: string, options: { config: string }): Promise<void> {
  const { dataDir } = openConfig(options.config, createLog())();
  const directory = resolve(folder);
  print(DONE.backup(directory, await takeBackup({ dataDir, directory, clock: systemClock, onStep: console.log })));
}
