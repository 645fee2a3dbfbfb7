// Where init's files go. Whatever would stop it from writing them is found before the first question.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { parseDocument } from 'yaml';
import { envFileOf } from '../config/env-file.js';
import { SCHEMA_FILE } from '../config/json-schema.js';
import { codeOf } from '../errors.js';
import { withHome } from '../home-folder.js';
import { INIT } from '../wording/init.js';
import { refuse } from './dialogue.js';

export interface Place {
  folder: string;
  configFile: string;
  envFile: string;
  dataDir: string;
  /** A configuration was there when init began. */
  isTaken: boolean;
  isInRepository: boolean;
}

export function placeFor(config: string): Place {
  const configFile = pathTyped(config);
  const [folder, envFile] = [dirname(configFile), envFileOf(configFile)];
  if (['.env', '.gitignore', SCHEMA_FILE].includes(basename(configFile))) refuse(INIT.reservedName(configFile));
  try {
    const [nearest = folder] = ancestorsOf(folder).filter((one) => existsSync(one));
    accessSync(nearest + sep, constants.W_OK);
    for (const file of [configFile, envFile])
      if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) refuse(INIT.isAFolder(file));
    if (isTracked(realPath(envFile))) refuse(INIT.envIsTracked(envFile));
    const isTaken = existsSync(configFile);
    const dataDir = (isTaken && earlierDataDir(configFile)) || freeDataDir(folder);
    const isInRepository = ancestorsOf(realPath(folder)).some((one) => existsSync(join(one, '.git')));
    return { folder, configFile, envFile, dataDir, isTaken, isInRepository };
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    return refuse(
      error.syscall === 'open' ? INIT.cannotRead(configFile, codeOf(error)) : INIT.cannotWrite(folder, codeOf(error)),
    );
  }
}

export function pathTyped(typed: string): string {
  return resolve(withHome(typed));
}

/** Through links, for as much of the path as exists. */
export function realPath(path: string): string {
  const nearest = ancestorsOf(path).find((one) => existsSync(one)) ?? path;
  return join(realpathSync.native(nearest), relative(nearest, path));
}

/** Whether a path is in a folder, or is a link from there or to there. */
export function holds(folder: string, path: string): boolean {
  const spellings = [realPath(path), join(realPath(dirname(path)), basename(path))];
  return spellings.some((one) => ancestorsOf(one).includes(realPath(folder)));
}

/** As the configuration writes it: from its own folder for what is inside that, so that the two can move together. */
export function pathFrom(folder: string, path: string): string {
  return ancestorsOf(path).includes(folder) ? `./${relative(folder, path).replaceAll(sep, '/')}` : path;
}

function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...ancestorsOf(dirname(path))];
}

/** .gitignore does nothing for a file that is already committed. */
function isTracked(file: string): boolean {
  const args = ['ls-files', '--error-unmatch', '--', basename(file)];
  return spawnSync('git', args, { cwd: dirname(file), stdio: 'ignore' }).status === 0;
}

/** A new configuration keeps the old one's store, which knows what has been answered. */
function earlierDataDir(configFile: string): string | undefined {
  const written: unknown = parseDocument(readFileSync(configFile, 'utf8')).get('data_dir');
  return typeof written === 'string' && written ? resolve(dirname(configFile), written) : undefined;
}

/** A folder named data may be someone's own, and must not be made private and hidden from git. */
function freeDataDir(folder: string): string {
  const usual = join(folder, 'data');
  const found = statSync(usual, { throwIfNoEntry: false });
  const isOurs = !found || existsSync(join(usual, 'store.mdb')) || (found.isDirectory() && !readdirSync(usual).length);
  return isOurs ? usual : join(folder, 'threadwork-data');
}
