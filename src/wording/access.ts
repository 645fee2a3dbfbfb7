// What `threadwork access` tells the operator.
import type { Reader } from '../access/audience.js';

export function firstFew(items: readonly string[], most = 8): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export const STANDING: Record<Reader['standing'], string> = {
  member: 'full member',
  guest: 'guest',
  app: 'app',
  external: 'outside the workspace, or unknown to Slack',
};

export const ACCESS = {
  reading: 'Reading the sources',
  counting: (done: number, of: number) => `Counting passages, file ${done + 1} of ${of}`,
  askingSlack: 'Asking Slack',
  noToken: 'SLACK_BOT_TOKEN is not set.',
  assumed: (why: string) => [
    `${why} So this comes from the configuration alone.`,
    'It assumes that each account is an active full member, and cannot tell who is in a channel.',
  ],
  team: 'full members, apps, and guests with team: true',
  allMembers: 'full members',
  memory: 'memory of public channels',
  unbound: 'no Slack ID',
  everyoneElse: 'Any other full member or app holds public and team. Any other guest or outsider holds only public.',
  bankDetails: (label: string) => `Bank and card details also need ${label}, marked or not.`,
  trustedApps: (apps: readonly string[]) => `These apps do not narrow a room: ${apps.join(', ')}.`,
  directMessages: (who: string) => `Direct messages are taken from: ${who}.`,
  noTrial: 'There is no trial: it works for anyone, in each channel that it is invited to.',
  trial: (people: string, channels: string) => `A trial is on. It works for ${people}, in ${channels}.`,
  trialPlaces: (channels?: readonly string[]) =>
    channels ? ['DMs', ...channels].join(', ') : 'DMs and each channel that it is invited to',
  nothingConfigured: 'No source, List or tool is configured.',
  tool: (carried: readonly string[], write: boolean) =>
    `${write ? 'writes; ' : ''}arguments may carry ${carried.join(', ')}`,
  inRooms: 'In a channel, it reads only what everyone there may. To see that: threadwork access --in CHANNEL',
  withheld: 'Withheld from everyone, until the file is mended',
  problems: 'Also worth knowing',
  more: (count: number) => `and ${count} more, which --json lists`,
};

export const ACCESS_ROOM = {
  title: (who: string | undefined, where: string) => `If ${who ?? 'someone'} asks in ${where}`,
  open: 'public: every present or future full member can read it',
  closed: 'private',
  shared: 'shared outside the workspace or about to be, or Slack does not say',
  unbound: (name: string) =>
    `${name} has no Slack ID under people, so no label that lists them counts. They are taken for a full member of no private channel.`,
  notInRoom: (name: string) => `${name} is not in it. This is how it would be if they joined.`,
  notInvited: 'The assistant hears nothing there: it has not had an /invite, or the channel is archived.',
  app: 'An app never gets an answer.',
  deactivated: 'This account is deactivated, and cannot ask.',
  direct: { yes: 'taken', no: 'not taken (direct_messages.allow): they get a pointer, and no answer' },
  trial: {
    admitted: 'admitted',
    person: 'not admitted (trial.people): they get an explanation, and no answer',
    channel: 'not admitted (trial.channels): whoever asks here gets an explanation, and no answer',
  },
  trialOnly: (names: readonly string[]) =>
    `the channel is admitted, ${names.length > 0 ? `but of its members only ${firstFew(names)}` : 'but none of its members is'} (trial.people)`,
  here: 'what belongs to this conversation',
  can: 'Can read',
  could: 'Could read, if answered',
  cannot: 'Cannot read',
  nothing: 'nothing',
  narrowed: (who: string, labels: readonly string[]) => `${who} keeps out ${labels.join(', ')}, which the rest hold.`,
  widen: 'To read more here, remove them, list an app under trusted_apps, or give a guest the label (or team: true).',
};

export const ACCESS_REASONS = {
  undefined_label: (label: string) => `${label} is not a defined label, so nobody holds it`,
  no_holder: (label: string) => `nobody holds ${label}`,
  shared: (label: string) => `${label} is never read in a room that is shared outside the workspace`,
  public_channel: (label: string) => `${label} is never read in a public channel, which any full member can open`,
  uncarried: (label: string) => `${label} can be read here, and the tool's arguments may not carry it`,
  lacking: (label: string, who: readonly string[]) => `${firstFew(who)} ${who.length > 1 ? 'lack' : 'lacks'} ${label}`,
  absent: (room: string, who: readonly string[]) => `${firstFew(who)} ${who.length > 1 ? 'are' : 'is'} not in ${room}`,
  notMembers: (who: readonly string[]) => `it is for full members, which leaves out ${firstFew(who)}`,
  unbound: (label: string, who: readonly string[]) => `listed for ${label}, but with no Slack ID: ${firstFew(who)}`,
  unreadable(room: string, code: string) {
    if (code === 'not_asked') return `not known without Slack: it depends on who is in ${room}`;
    const remedy = code === 'channel_not_found' ? 'check its ID, and /invite the assistant' : 'try again';
    return `Slack did not list the members of ${room} (${code}): ${remedy}`;
  },
};

export const ACCESS_ERRORS = {
  empty: '--as and --in each need a value.',
  whoseDirect: '--in dm goes with --as, which says whose.',
  channelNeedsToken:
    'Only Slack knows who is in a channel. Set SLACK_BOT_TOKEN, or put it in the .env beside the configuration.',
  notConfigured: (written: string, known: readonly string[]) =>
    `--as names "${written}", who is not under people (${known.join(', ')}). Give a member ID, or set SLACK_BOT_TOKEN to use a Slack name.`,
  noSuchPerson: (written: string) =>
    `--as names "${written}", which is no name under people, and nobody's ID or whole name in Slack.`,
  noSuchChannel: (written: string) =>
    `--in names "${written}", and the assistant is in no such channel, or it is archived. Check the name, or /invite it there.`,
  ambiguous: (option: string, written: string, choices: readonly string[]) =>
    `${option} "${written}" could be ${firstFew(choices)}. Give the ID.`,
  unreadable: (code: string) =>
    `Slack could not be read (${code}). ${code === 'missing_scope' ? 'Update the app from slack-manifest.json, and reinstall it.' : 'Check the connection, and try again.'}`,
};
