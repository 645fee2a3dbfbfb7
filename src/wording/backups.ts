/** In Slack, after a restore. */
export const RESTORED = {
  promiseLost:
    "I was restored from a backup that is older than your message. If you're still counting on what I said above (a job, a follow-up, a card or a memory), please ask again. If a card was approved, first check whether its change was made.",
  outcomeLost:
    "I was restored from a backup that is older than your message, and don't know what came of the approval. Please check whether its change was made, and ask again if not.",
  cutShort:
    'I was restored from a backup, and my answer above may be unfinished. If you need the rest, please ask again.',
  /** Never posted. It stands in the store for a post that is only in Slack. */
  standIn: 'This was answered after the backup was taken. The answer is in Slack.',
};

export const STEPS = {
  checking: 'Checking the backup',
  copying: (file: string) => `Copying ${file}`,
  copied: (rows: number) => `  ${rows.toLocaleString('en')} rows so far`,
};

const counted = (count: number, thing: string) => `${count.toLocaleString('en')} ${thing}${count === 1 ? '' : 's'}`;

export const DONE = {
  backup: (directory: string, { rows, bytes }: { rows: number; bytes: number }) =>
    `Backed up ${counted(rows, 'row')} (${(bytes / 1e6).toFixed(1)} MB) to ${directory}.\n` +
    'It holds messages, so keep it private. It does not hold the configuration, .env or the sources.',
  restore: (takenAt: string, dataDir: string) => `Restored the backup of ${takenAt} into ${dataDir}.`,
  aside: (folder: string) => `The store that it replaced is in ${folder}. Delete that once all is well.`,
  expired: (count: number) => `${counted(count, 'open proposal')} expired, and will have to be asked for again.`,
  memoryCheck: 'Run threadwork memory check before you start: until it passes, nothing can be remembered.',
  next: 'Make sure that no other machine runs this assistant, then run threadwork start. It looks up in Slack what it has answered since the backup, and answers the rest.',
};

const RESTORE =
  'Bring back a backup with threadwork restore. With none, move its folder aside, and the next start begins afresh.';
const WAYS_OUT: Partial<Record<string, string>> = {
  'owner.mdb': 'It holds only a lock: stop the runtime, and delete it.',
  'handoffs.mdb':
    "Stop the runtime, and put a backup's copy in its place. With none, delete it, and handoffs are numbered afresh.",
};

export const FILE_ERRORS = {
  empty: (path: string) =>
    `${path} is empty. If it once held anything, bring back a backup with threadwork restore. If not, the next start fills it.`,
  damaged: (path: string, name: string) => ({
    what: `${path} is cut short or damaged, and was left as it is.`,
    fix: WAYS_OUT[name] ?? RESTORE,
  }),
};

export const BACKUP_ERRORS = {
  noStore: (dataDir: string) => `There is no store in ${dataDir}, so there is nothing to back up.`,
  exists: (directory: string) =>
    `${directory} exists already, and a backup never replaces anything. Name a new folder.`,
  notWritten: (directory: string) => (cause: string) =>
    `No backup was made (${cause}). Check that the folder above ${directory} can be written and has room.`,
  notABackup: (directory: string) =>
    `${directory} is not a backup: it has no backup.json. Name a folder that threadwork backup made.`,
  damaged: (file: string, code?: string) =>
    `${file} ${code ? `cannot be read (${code})` : 'has changed since the backup was made'}. Nothing was restored. Use another copy, or an earlier backup.`,
  tooNew: (format: number, own: number) =>
    `The backup has format ${format}, and this version reads up to ${own}. Nothing was restored. Upgrade Threadwork.`,
  notRestored: (dataDir: string) => (cause: string) =>
    `The restore did not finish (${cause}). Check that ${dataDir} can be written and has room, and run it again.`,
  time: (flag: string, written: string) =>
    `${flag} must be a day or a time, such as 2027-01-31 or 2027-01-31T14:00, and "${written}" is neither.`,
  emptyPeriod: '--since must come before --until.',
  damagedWorks: (count: number) =>
    `${counted(count, 'Work')} could not be read in full. The lines of type "damaged" say where. All else was exported.`,
};
