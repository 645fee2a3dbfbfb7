import { existsSync, opendirSync } from 'node:fs';
import { basename } from 'node:path';
import { OWNER, TEAM } from '../access/labels.js';
import { masked } from '../access/masked.js';
import { systemClock } from '../clock.js';
import { folderOf } from '../config/source-entry.js';
import { codeOf } from '../errors.js';
import type { FileText } from '../sources/file-text.js';
import type { Folder } from '../sources/folders.js';
import { Holdings } from '../sources/holdings.js';
import { Reader } from '../sources/reader.js';
import { INIT } from '../wording/init.js';
import { askAudience, findAudience, type Audience, type Rooms } from './audiences.js';
import { fromFlag, oneLine, refuse, type Dialogue } from './dialogue.js';
import type { InitFlags } from './flags.js';
import { holds, pathTyped, type Place } from './place.js';

export interface SourceChoice {
  path: string;
  audience: Audience;
}

/** Names and reasons, and none of the files' text. */
export interface Reading {
  /** `narrower` has the labels that the file, or a part of it, needs beside the folder's. */
  read: { name: string; narrower: string[] }[];
  problems: string[];
}

/** Every file has the label of bank details in reserve. Under this name it can be told from those that a file asks for. */
const BANK = 'bank details';

const shown = (line: string) => masked(oneLine(line));

/** Reads the folder as `start` will, and shows what it found before its audience is confirmed. */
export async function chooseSource(
  { source, audience: flagged }: Pick<InitFlags, 'source' | 'audience'>,
  place: Place,
  rooms: Rooms,
  dialogue: Dialogue,
): Promise<SourceChoice | undefined> {
  const { ask } = dialogue;
  const path =
    source === undefined
      ? await ask?.text(INIT.source, (typed) => typed && sourceFolder(typed, place), INIT.skip)
      : await fromFlag('--source', () => sourceFolder(source, place));
  if (!path) return undefined;
  const audience =
    flagged === undefined
      ? await askAudience(ask ?? refuse(INIT.missingFlags(['audience'])), INIT.sourceAudience, rooms)
      : await fromFlag('--audience', () => findAudience(flagged, rooms));

  const written = typeof audience === 'string' ? audience : { channel: audience.id };
  const folder = folderOf(place.folder, { path, audience: written, rules: [], export: false });
  const { read, problems } = await dialogue.during(INIT.reading(oneLine(basename(path))), (progress) =>
    readFolder(folder, [...rooms.team.labels.keys()], (name) => progress(INIT.reading(shown(name)))),
  );
  dialogue.say(INIT.filesRead(read, INIT.audience(audience, rooms.team)));
  if (problems.length > 0) dialogue.warn(INIT.filesSkipped(problems));
  if (!ask || (await ask.confirm(INIT.confirmSource(read.length, audience), true))) return { path, audience };
  return chooseSource({}, place, rooms, dialogue);
}

export function sourceFolder(typed: string, place: Place): string {
  if (!typed.trim()) refuse(INIT.noFolder('""'));
  // A folder that is dragged into a terminal arrives in quotes, or with its spaces escaped.
  const spellings = [typed, typed.replace(/^(["'])(.*)\1$/, '$2'), typed.replace(/\\(.)/g, '$1')];
  const path = spellings.map(pathTyped).find((one) => existsSync(one)) ?? pathTyped(typed);
  try {
    opendirSync(path).closeSync();
  } catch (error) {
    const code = codeOf(error);
    const why = code === 'ENOENT' ? INIT.noFolder : code === 'ENOTDIR' ? INIT.notAFolder : INIT.cannotRead;
    refuse(why(oneLine(path), code));
  }
  // None of these is a document today. But an export, a seed file or a copy of the tokens is soon saved beside them.
  const own = [place.configFile, place.envFile, place.dataDir].find((one) => holds(path, one));
  if (own) refuse(INIT.holdsOwnFiles(oneLine(path), basename(own)));
  return holds(place.dataDir, path) ? refuse(INIT.inDataFolder(oneLine(path))) : path;
}

async function readFolder(folder: Folder, labels: readonly string[], onFile: (name: string) => void): Promise<Reading> {
  // Only a file that must be converted takes long.
  const reader = new (class extends Reader {
    override convert(name: string, content: Uint8Array): Promise<FileText> {
      onFile(name);
      return super.convert(name, content);
    }
  })(systemClock);
  try {
    const holdings = new Holdings(reader);
    await holdings.scan({ folders: [folder], bankLabel: BANK, defined: [TEAM, OWNER, BANK, ...labels] });
    const read = holdings.files
      .filter(({ standing }) => standing.type === 'read')
      .map((one) => ({
        name: shown(one.file.name),
        narrower: one.labels.filter((own) => own !== folder.label && own !== BANK).map(oneLine),
      }));
    return { read, problems: holdings.problems().map(shown) };
  } finally {
    reader.close();
  }
}
