import { posix } from 'node:path';
import { digest } from '../text.js';
import type { LibraryFile } from './library-file.js';
import type { Meeting } from './meetings.js';
import { withoutNotionIds } from './notion.js';

/** From a day's start in UTC to its end in the last time zone. */
const DAY_ANYWHERE_MS = 36 * 3_600_000;

/** A file under the name by which one clearance knows it. */
export interface SourceRecord {
  name: string;
  file: LibraryFile;
  /** The other names that lead to it. */
  aliases: string[];
}

/** One file for each meeting record, the newest, and every other file as it is. Pass only what a clearance may read. */
export function newestCopies(files: readonly LibraryFile[]): { file: LibraryFile; copies: LibraryFile[] }[] {
  return [...grouped(files, (file) => meetingOf(file)?.record ?? file).values()].map((copies) => ({
    file: copies.reduce((newest, file) => (isNewer(file, newest) ? file : newest)),
    copies,
  }));
}

/** Pass only the files that have something to show, so that a hidden one cannot change a name. */
export function named(current: ReturnType<typeof newestCopies>): SourceRecord[] {
  const plainName = ({ file }: { file: LibraryFile }) => meetingOf(file)?.record ?? withoutNotionIds(file.file.name);
  return [...grouped(current, plainName)].flatMap(([name, namesakes]) =>
    namesakes.map(({ file, copies }) => {
      const path = file.file.name;
      const { length } = posix.extname(name);
      const end = name.length - length;
      const marked = `${name.slice(0, end)} (${digest(path).slice(0, 8)})${name.slice(end)}`;
      const paths = copies.flatMap((copy) => [copy.file.name, withoutNotionIds(copy.file.name)]);
      return { name: namesakes.length > 1 && path !== name ? marked : name, file, aliases: paths };
    }),
  );
}

export function meetingOf({ standing }: LibraryFile): Meeting | undefined {
  return standing.type === 'read' ? standing.document.meeting : undefined;
}

/** What would otherwise choose the wrong copy without a word. */
export function meetingProblems(files: readonly LibraryFile[]): string[] {
  return newestCopies(files.filter((file) => meetingOf(file)?.record)).flatMap(({ file, copies }) =>
    copies.flatMap((copy) => {
      const [own, newest, { name }] = [meetingOf(copy), meetingOf(file), copy.file];
      const isOtherDay = own?.date && newest?.date && own.date !== newest.date;
      return [
        ...(Number.isNaN(own?.updatedAt) ? [`${name} has an "updated" that is ignored: write it as 2026-03-04`] : []),
        ...(!own?.updatedAt && copies.some((other) => meetingOf(other)?.updatedAt)
          ? [`${name} has no "updated" while another copy of its meeting has: add one, or delete the older copy`]
          : []),
        ...(isOtherDay
          ? [`${name} is replaced by ${file.file.name}, which has another date: give each meeting an ID of its own`]
          : []),
      ];
    }),
  );
}

function isNewer(a: LibraryFile, b: LibraryFile): boolean {
  // An `updated` is most often only a day, and must not lose to a file that was saved earlier on that day.
  const allowance = meetingOf(a)?.updatedAt && meetingOf(b)?.updatedAt ? 0 : DAY_ANYWHERE_MS;
  const time = (file: LibraryFile) => (meetingOf(file)?.updatedAt ?? NaN) + allowance || file.contents.modifiedAt;
  return (time(a) - time(b) || a.contents.modifiedAt - b.contents.modifiedAt) >= 0;
}

function grouped<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return groups;
}
