// What `threadwork doctor` says. `what` is the fault, and `fix` is what its reader can do about it.
import type { Advice, Facts, Status } from '../doctor/check.js';
import { count, quoted } from './terminal.js';

export const and = (items: readonly string[]) => new Intl.ListFormat('en-GB').format(items);

const takeOver = (file: string) => `Run doctor as the user who owns it, or run sudo chown "$USER" ${quoted(file)}`;
const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}`;

export const REPORT = {
  marks: {
    failed: 'FAILED',
    warning: 'warning',
    unsettled: 'to settle',
    skipped: 'skipped',
    ok: 'ok',
    note: 'note',
  } satisfies Record<Status, string>,
  fix: (status: Status) => (status === 'unsettled' ? 'Do:' : 'Fix:'),
  more: (number: number) => `And ${number} more. --json lists them all.`,
  checking: (title: string) => `Checking: ${title} ...`,
  live: "Live checks, in the owner's DM",
  stopping: 'Stopping after this check, then tidying up. Press Ctrl-C again to leave at once.',
  summary({ failed, warning, unsettled, skipped }: Record<Status, number>) {
    const parts = [
      failed > 0 ? count(failed, 'failure') : 'No failures',
      warning > 0 && count(warning, 'warning'),
      skipped > 0 && `${skipped} skipped`,
      unsettled > 0 && `${unsettled} not settled`,
    ];
    return `${parts.filter(Boolean).join(', ')}.${failed > 0 ? ' Mend what failed, then run doctor again.' : ''}`;
  },
};

export const RUN = {
  interrupted: 'Interrupted.',
  late: (seconds: number) => ({
    what: `This check was given up after ${seconds} seconds.`,
    fix: 'See that the service is up and that this machine can reach it, then run doctor again.',
  }),
  crashed: (kind: string) => ({
    what: `This check stopped on an unexpected error (${kind}).`,
    fix: 'Run doctor again. If it stays, report it as a fault in Threadwork.',
  }),
};

/** Why a check was skipped, by the fact that it lacked. */
export const UNMET: Record<keyof Facts, string> = {
  config: 'Needs a valid configuration.',
  env: 'Needs a .env that can be read.',
  files: 'Needs the sources to be read.',
  slack: 'Needs Slack to accept the bot token.',
  joined: "Needs the list of the assistant's channels.",
  profiles: 'Needs the bound accounts to be looked up.',
  owner: "Needs the owner to be bound to a person's active account.",
  litter: 'Needs a live check to have run.',
};

export const SETTINGS = {
  missing: (file: string) => ({
    what: `There is no ${file}.`,
    fix: 'Run threadwork init, or name your configuration with --config.',
  }),
  locked: (file: string) => ({ what: `${file} cannot be read by this user (EACCES).`, fix: takeOver(file) }),
  correct: (given = 'Correct that line. docs/configuration.md describes every key.') => given,
  valid: (file: string) => `${file} is valid.`,
  trial(people?: readonly string[], channels?: readonly string[]) {
    const where = channels ? `, in ${and(['DMs', ...channels])}` : '';
    return `On: it works ${people ? `only for ${and(people)}` : 'for anyone'}${where}. To open it up, take trial out of the configuration.`;
  },
  noEnv: (file: string) => `There is no ${file}, so tokens come from the environment alone.`,
  privateEnv: (file: string) => `${file} is private to its user.`,
  openEnv: (file: string) => ({
    what: `Other users of this machine have access to ${file}, and the tokens in it.`,
    fix: `Run chmod 600 ${quoted(file)}`,
  }),
  ownEnv: (file: string) => () => takeOver(file),
  overridden: (name: string) => ({
    what: `${name} has one value in .env and another in this shell. The shell's is used.`,
    fix: `If the one in .env is meant, run unset ${name}`,
  }),
  inEnv:
    (file: string) =>
    (given = 'Correct it.') =>
      `${given} It goes in ${file}`,
};

export const STORE = {
  none: (folder: string) => `There is none yet. The first start makes one in ${folder}.`,
  sound: (format: number, rows: number) => `Format ${format}, writable, and ${count(rows, 'row')} read without fault.`,
  older: 'It has an earlier format, which the next start upgrades. Its rows are checked only after that.',
  newer: (format: number) => ({
    what: `It was written by a later version. This one reads format ${format}.`,
    fix: 'Upgrade Threadwork. The store has been left as it is.',
  }),
  notFolder: (path: string) => ({
    what: `${path} is a file, so the store cannot be kept there.`,
    fix: 'Set data_dir to a folder.',
  }),
  unwritable: (path: string, code: string) => ({
    what: `${path} cannot be written by this user (${code}).`,
    fix: 'Run doctor as the user who runs Threadwork. If that is you, take it over with chown, or set data_dir to a folder that you can write.',
  }),
  full: (megabytes: number) => ({
    what: `Its disk has ${megabytes} MB free. Once it is full, no message is taken in.`,
    fix: 'Make room, or move data_dir to another disk.',
  }),
  open: (folder: string) => ({
    what: `${folder}, or a file in it, is open to other users. It holds messages and passages, unencrypted.`,
    fix: `Run chmod -R go-rwx ${quoted(folder)}`,
  }),
  unreadable: (folder: string) => ({
    what: `The store in ${folder} cannot be read: its file is damaged.`,
    fix: 'Bring back a backup with threadwork restore. With none, move the folder aside, and the next start begins afresh.',
  }),
  damaged: (damaged: number, rows: number, tables: readonly string[]) => ({
    what: `It has ${count(damaged, 'damaged row')} of ${rows}, in ${and(tables)}. Threads that depend on none of them go on.`,
    fix: 'Bring back a backup with threadwork restore, or ask again in a new thread wherever one has stopped.',
  }),
};

/** The library words a problem as "the fault: the remedy", where it knows one. */
function inTwo(problem: string, otherwise = 'Correct the file.'): Advice {
  const at = problem.indexOf(': ');
  return at < 0
    ? { what: `${problem}.`, fix: otherwise }
    : { what: `${problem.slice(0, at)}.`, fix: sentence(problem.slice(at + 2)) };
}

const MEND_ACCESS = 'Let the user who runs Threadwork read it, or take it out of sources.';

export const SOURCES = {
  none: 'None is configured, so answers draw on no documents.',
  read: (files: number, sources: number, others: number) =>
    `${count(files, 'file')} read from ${count(sources, 'source')}.${others > 0 ? ` Left out, as not documents: ${others}.` : ''}`,
  empty: (name: string) => ({
    what: `${name} holds no document.`,
    fix: 'Put documents in it, or correct its path under sources.',
  }),
  withheld: (name: string, { line, message }: { line?: number; message: string }) => ({
    what: `${name}${line ? `:${line}` : ''} is withheld from everyone: ${message}.`,
    fix: message.startsWith('it cannot be opened')
      ? MEND_ACCESS
      : 'Correct the file. docs/sources.md shows how labels are written.',
  }),
  unreadable(name: string, message: string) {
    const { what, fix } = inTwo(message, 'Export it again in a format that docs/formats.md lists, or remove it.');
    return { what: `${name} cannot be read: ${what}`, fix };
  },
  partial: (name: string) => ({
    what: `${name} is read only in part.`,
    fix: 'Look for its name with threadwork search, which says what is left out and why.',
  }),
  inTwo,
  mendRule: 'Correct its match under sources, or add optional: true.',
  mendLink: 'Put the file itself there, or add what the link leads to under sources.',
  mendFolder: MEND_ACCESS,
};

export const LABELS = {
  sound: 'Every label in use is defined, and somebody can read it.',
  keepersUnknown: "Whether each label's keepers are still active needs their accounts to be looked up.",
  undefinedInSource: (name: string, label: string) => ({
    what: `The source ${name} uses the label "${label}", which is not defined, so nobody may read what it covers.`,
    fix: 'Correct its audience under sources, or define the label under labels.',
  }),
  undefinedInFile: (name: string, label: string) => ({
    what: `${name} uses the label "${label}", which is not defined, so nobody may read that text.`,
    fix: 'Correct it in the file, or define the label under labels.',
  }),
  noReader: (label: string) => ({
    what: `Nobody can read the label ${label}: none of its keepers has an active account.`,
    fix: `Name someone who is bound to an active account under ${label === 'owner' ? 'owner' : `labels.${label}`}.`,
  }),
  noCommonReader: (name: string, labels: readonly string[]) => ({
    what: `Text in ${name} needs ${and(labels)} together, and nobody holds them all.`,
    fix: 'Give one person all of them under labels, or move the file out of the source or rule that adds one.',
  }),
};

export const MODEL = {
  prompt: {
    system: 'This is a test of the connection.',
    tool: 'Does nothing. Do not call it.',
    question: 'Reply with the one word: ready',
    choice: 'This is a test of the connection. Is two more than one?',
  },
  offline: 'None: the offline provider only quotes passages. For written answers, set model.provider.',
  answers: (id: string) => `${id} answers.`,
  noAnswer: (id: string, code: string) => `${id} did not answer (${code}).`,
  fixes: {
    connection: (prefix: string) => `See that this machine can reach it, and that ${prefix}_BASE_URL is right if set.`,
    key: (prefix: string) => `Set ${prefix}_API_KEY to a key that is valid, and allowed to use this model.`,
    name: (prefix: string) => `Correct model.id, or ${prefix}_BASE_URL if it is set.`,
    credit: () => "Add credit to the provider's account.",
    busy: () => 'The service is busy or down. Run doctor again in a few minutes.',
    refused: () => "See that model.id names a model that can call tools, and that the provider's account has credit.",
  },
  noChoice: {
    what: 'Jev made no choice, so every side decision would take its default.',
    fix: 'Check TYPESAFE_API_KEY, model.choices.id and, if it is set, TYPESAFE_BASE_URL. Or take model.choices out.',
  },
  noPrice: (id: string, key: string) => ({
    what: `No price is known for ${id}, so the caps count it at a stand-in price.`,
    fix: `Set ${key} to its US dollars for a million tokens, as in { input: 2, output: 10 }. A free one is 0.`,
  }),
};

export const EXTRAS = {
  mcpReady: (name: string) => `${name} has its variables, and some room may use each tool. It was not contacted.`,
  mcpUnset: (what: string, variable: string, file: string) => ({ what, fix: `Set ${variable} in ${file}` }),
  mcpNeverOffered(problem: string) {
    const at = problem.lastIndexOf('. ');
    return { what: problem.slice(0, at + 1), fix: problem.slice(at + 2) };
  },
  honchoReady: (isProven: boolean) =>
    `Its key is set${isProven ? ', and memory check has passed with these settings' : ''}. It was not contacted.`,
  honchoUnproven: {
    what: 'Nothing is remembered, since these Honcho settings have not been shown to keep audiences apart.',
    fix: 'Run threadwork memory check.',
  },
};
