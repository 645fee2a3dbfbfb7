// What `threadwork init` says, and the comments in the files that it writes. A question fits on one line of 80.
import { OWNER, PUBLIC, TEAM } from '../access/labels.js';
import type { Audience } from '../setup/audiences.js';
import type { Written } from '../setup/files.js';
import type { Account } from '../setup/members.js';
import type { Team } from '../setup/people.js';
import type { Reading } from '../setup/source.js';
import { count, quoted } from './terminal.js';

const listed = (head: string, lines: readonly string[]) => [head, ...lines].join('\n  ');
const namesOf = (people: readonly Account[], team: Team) => people.map((one) => team.people.get(one)).join(', ');

/** The ID and the standing come first, where no name can hide them. */
export function describeAccount({ id, name, displayName, username, standing }: Account): string {
  const aliases = [displayName !== name && displayName, username && `@${username}`].filter(Boolean).join(', ');
  return `${id} ${standing === 'guest' ? '[guest] ' : ''}${name}${aliases && ` (${aliases})`}`;
}

const FLAGS = {
  owner: '--owner, the Slack member ID or full name of whoever runs the assistant',
  provider: '--provider, which is anthropic, openai or offline',
  model: '--model, the name that the openai server knows the model by',
  audience: "--audience, who may read --source: owner, team, public, a label or '#channel'",
  source: '--source, the folder that --audience is for',
};

const MISSING_SCOPE =
  'The Slack app lacks a permission. Paste slack-manifest.json into its App Manifest page, and install it again.';

const FILES: Record<Written['kind'], string> = {
  config: 'the configuration',
  env: 'the tokens, readable by you alone',
  schema: 'lets an editor check the configuration',
  ignore: 'keeps the tokens and the data folder out of git',
  earlier: 'the configuration that was replaced',
};

export const INIT = {
  intro: 'Set up Threadwork. Nothing is written until the end, and Ctrl-C leaves.',
  outro: 'Done.',
  cancelled: 'Stopped. Nothing was written.',
  skip: 'Enter to skip',
  goBack: 'Enter to go back',
  noMatch: 'Try another part of the name, or the member ID.',
  missingFlags: (flags: readonly (keyof typeof FLAGS)[]) =>
    listed(
      'There is no terminal to ask in, or --no-input was given, so init needs:',
      flags.map((flag) => FLAGS[flag]),
    ),

  exists: (file: string) => `${file} exists already. Edit it, or replace it with --force, which keeps a copy.`,
  replace: (file: string) => `${file} exists already. Replace it, and keep a copy?`,
  reservedName: (file: string) => `${file} is needed for something else. Give --config a name such as threadwork.yaml.`,
  isAFolder: (path: string) =>
    `${path} is a folder, and init must write a file there. Choose another place, as in --config team/threadwork.yaml.`,
  cannotWrite: (folder: string, code = 'unknown') =>
    `The files cannot be written in ${folder} (${code}). Choose a folder of your own with --config.`,
  cannotRead: (path: string, code = 'unknown') =>
    `${path} cannot be read by this user (${code}). Change its permissions, or run init as the user who will run the assistant.`,
  notCarriedOver:
    'Only data_dir was kept from the earlier configuration. If it had rules that kept parts of a folder to fewer people, copy them back before you start.',
  envIsTracked: (file: string) =>
    `${file} is tracked by git, so tokens in it would be committed. Run git rm --cached on it, or choose another folder with --config.`,
  envIsOdd: (file: string) => `${file} cannot be added to without changing its meaning. Look for an unclosed quote.`,

  name: 'What should the assistant be called?',
  longName: (most: number) => `Slack allows an app's name at most ${most} characters.`,
  createApp:
    'Open this link, choose your workspace, and press Create. It makes a Slack app with the permissions that Threadwork needs. If you have made the app already, go on.',
  noBotToken:
    'SLACK_BOT_TOKEN is not set. Create the Slack app with the link that `threadwork init --link` prints, install it, and set SLACK_BOT_TOKEN and SLACK_APP_TOKEN in the environment or in .env.',
  botToken: {
    variable: 'SLACK_BOT_TOKEN',
    trying: 'Trying the bot token',
    where: "On the app's page, open OAuth & Permissions and press Install to Workspace.",
    question: 'Paste the Bot User OAuth Token (xoxb-...)',
    wrongKind: 'That is not a bot token. It begins with xoxb-, and is under OAuth & Permissions.',
    offer: (workspace: string) => `SLACK_BOT_TOKEN is already set, for the workspace ${workspace}. Use it?`,
    refused: (code: string) =>
      `Slack refused SLACK_BOT_TOKEN (${code}). Install the app, and copy the whole Bot User OAuth Token from OAuth & Permissions.`,
  },
  appToken: {
    variable: 'SLACK_APP_TOKEN',
    trying: 'Trying the app-level token',
    where:
      'Now open Basic Information. Under App-Level Tokens, press Generate Token and Scopes, give it any name, and add the scope connections:write.',
    question: 'Paste the app-level token (xapp-...)',
    wrongKind: 'That is not an app-level token. It begins with xapp-, and is under Basic Information.',
    refused: (code: string) =>
      `Slack refused SLACK_APP_TOKEN (${code}). Under Basic Information, generate an app-level token with the scope connections:write.`,
  },
  otherName: (name: string, handle: string) =>
    `This Slack app is called ${handle}, and the assistant will call itself ${name}. Rename the app in Slack, or change name in the configuration.`,
  connected: (workspace: string) => `Connected to the workspace ${workspace}.`,
  otherAddress: (variable: string, host: string) =>
    `${variable} points to ${host}. It will be kept in .env, so that later commands go there too.`,
  missingScope: MISSING_SCOPE,
  slackFailed: (host: string, code: string) =>
    `Slack did not answer properly at ${host} (${code}). Check the network, and try again.`,
  shadowed: (variable: string) =>
    `This shell has another ${variable}, which wins over the one in .env. Run: unset ${variable}`,

  provider: 'Which model answers? It is sent questions, and passages of your documents.',
  providers: [
    { value: 'anthropic', label: 'Anthropic', hint: 'needs an API key' },
    { value: 'openai', label: 'OpenAI, or a server like it', hint: 'Ollama, llama.cpp, vLLM' },
    { value: 'offline', label: 'None for now', hint: 'no key; it only quotes passages' },
  ] as const,
  server: "The server's address, such as http://127.0.0.1:8080/v1",
  serverPlaceholder: 'Enter for OpenAI itself',
  modelId: "The model's name, as that server knows it",
  noModelId: 'The model needs a name.',
  noPrice: 'The daily cap is in dollars. If this model costs money, give its model.price in the configuration.',
  modelKey: (variable: string, mayGoWithout: boolean) => ({
    variable,
    question: `Paste the API key (${variable})${mayGoWithout ? ', or press Enter if it needs none' : ''}`,
    wrongKind: 'That is not an API key. Copy the whole key, with no spaces in it.',
  }),
  useFound: (variable: string) => `${variable} is already set. Use it, and keep it in .env?`,
  slackTokenAsKey: (variable: string) => `That is a Slack token. ${variable} must be the model provider's key.`,

  readingMembers: (found?: number) => `Reading the member list${found ? ` (${found} so far)` : ''}`,
  noMembers: 'Slack lists no active person in this workspace. Check that the app is installed in the right one.',
  owner: 'Who is the owner? They run the assistant, and hear of its problems.',
  people: 'Who else should be in the configuration? Tab ticks a person, Enter goes on.',
  aboutLabels:
    'A label, such as finance, keeps a document or a passage to the people who hold it. Three are built in: owner, team (every full member) and public.',
  label: (made: number) => (made === 0 ? 'Name a label of your own' : 'Name another label'),
  holders: (label: string) => `Who may read ${label}? Tab ticks a person. Tick the owner too, if so.`,
  directMessages: 'Who may send it direct messages, once the trial is over?',
  directChoices: [
    { value: 'owner', label: 'Only the owner' },
    { value: 'some', label: 'The owner, and people that I pick' },
    { value: 'team', label: 'The whole team' },
  ] as const,
  directPeople: 'Who, beside the owner? Tab ticks a person.',
  teamGuest: ({ name, id }: Account) => `${name} (${id}) is a guest. May they read team material?`,
  team(team: Team) {
    const { owner, people, labels, teamGuests, directMessages } = team;
    const lines = [...people].flatMap(([person, key]) => {
      const held = [...labels].filter(([, holders]) => holders.includes(person)).map(([label]) => label);
      const isOnTeam = person.standing === 'member' || teamGuests.includes(person);
      const reads = [...(person === owner ? [OWNER] : []), ...held, ...(isOnTeam ? [TEAM] : []), PUBLIC];
      const mayWrite = directMessages === TEAM ? isOnTeam : directMessages.includes(person);
      return [describeAccount(person), `  named ${key}; reads ${reads.join(', ')}${mayWrite ? '; may DM' : ''}`];
    });
    const rest = `Every other full member reads team and public${directMessages === TEAM ? ', and may DM' : ''}.`;
    return `${listed('Access goes by member ID, which a profile in Slack gives under Copy member ID:', lines)}\n${rest}`;
  },
  namesakes: (person: Account, others: readonly Account[]) =>
    listed(`Make sure of ${person.name} (${person.id}). That name also belongs to:`, others.map(describeAccount)),
  confirmTeam: 'Are these the right accounts?',
  ambiguous: (name: string, people: readonly Account[]) =>
    listed(`"${name}" is the name of ${people.length} people. Give the member ID of one:`, people.map(describeAccount)),
  nobody: (name: string, near: readonly Account[]) =>
    listed(
      `Nobody in this workspace is "${name}". Give a member ID or a whole name${near.length > 0 ? ', such as:' : '.'}`,
      near.map(describeAccount),
    ),
  commaInName: (people: readonly Account[]) =>
    listed('Commas separate people, and this name has one in it. Give member IDs:', people.map(describeAccount)),
  notAName: (word: string) => `${word} is an audience, not a person. Give a member ID or a whole name.`,
  notAPerson: ({ id, name, standing }: Account) =>
    `${name} (${id}) is ${standing === 'app' ? 'an app' : standing === 'external' ? 'from another organisation' : 'deactivated'}. Name an active person of this workspace.`,
  notAGuest: ({ id, name }: Account) => `${name} (${id}) is a full member, and reads team material already.`,
  boundTwice: (key: string) => `${key} and its account must each be given once: one name for one person.`,
  notOneWord: 'A name must be one word of letters, digits, - and _.',
  builtInLabel: (label: string) => `The label ${label} is built in. Choose another name.`,
  labelTwice: (label: string) => `There is a label ${label} already.`,
  labelShape: 'Write a label with its readers, as in finance=U012AB3CD,U045EF6GH.',
  teamAlone: 'Give the word team alone, or a list of people.',

  memory: 'Turn on memory, so that people can ask it to remember facts?',

  audience(audience: Audience, team: Team): string {
    if (typeof audience !== 'string') {
      const { name, id, kind } = audience;
      return `#${name} (${id}): ${kind !== 'public' ? 'whoever is in it' : 'whoever is in it or can join it, so every full member'}`;
    }
    if (audience === TEAM) return `${TEAM}: every full member${team.teamGuests.length > 0 ? ', and some guests' : ''}`;
    if (audience === PUBLIC) return `${PUBLIC}: anyone, even guests and other organisations`;
    return `${audience}: only ${namesOf(team.labels.get(audience) ?? [team.owner], team)}`;
  },
  aChannel: 'the people in one channel',
  channel: 'Which channel? Give its #name, ID or link.',
  unknownAudience: (written: string, labels: readonly string[]) =>
    `"${written}" is not an audience. Give one of ${labels.join(', ')}, or a channel as '#name' or its ID.`,
  unknownChannel: (written: string, handle: string) =>
    `The assistant cannot see ${written}. Say /invite @${handle} in that channel, and try again.`,
  twoChannels: (written: string) => `More than one channel is called ${written}. Give its ID or link.`,

  list: (made: number) => (made === 0 ? 'A Slack List of tasks: paste its link or ID' : 'Another List'),
  notAList: "That is not a List. In Slack, use the List's Copy link, or give its ID, such as F012AB3CD.",
  listTwice: (id: string) => `The List ${id} is given twice.`,
  listShape: 'Write a List with its audience, as in F012AB3CD=team.',
  readingList: (id: string) => `Reading the List ${id}`,
  listFound: (id: string, { title, tasks }: { title: string; tasks: number }) =>
    `The List ${id} is "${title}", with ${count(tasks, 'task')}.`,
  listUnreadable: (id: string, why: string) => `The List ${id} cannot be read. ${why}`,
  listProblems: {
    notFound: 'Check its ID, and share it with the assistant, or with a channel that the assistant is in.',
    noLists: 'Lists need a paid Slack plan, and must be turned on in the workspace.',
    noScope: MISSING_SCOPE,
  },
  keepList: 'Keep it anyway, and mend that later?',
  listAudience: 'Who may hear of its tasks? Match how it is shared: Slack does not say.',

  source: 'A folder of documents to answer from',
  noFolder: (path: string) => `There is no folder ${path}. Make it first, or give another.`,
  notAFolder: (path: string) => `${path} is a file. Give a folder.`,
  holdsOwnFiles: (path: string, own: string) =>
    `${path} would hold Threadwork's own ${own}, which must stay private. Give a folder with only documents in it, or keep the configuration elsewhere with --config.`,
  inDataFolder: (path: string) => `${path} is in Threadwork's data folder, which must stay private. Give another.`,
  sourceAudience: 'Who may read this folder?',
  reading: (name: string) => `Reading ${name}`,
  filesRead: (read: Reading['read'], audience: string) =>
    listed(
      `Read ${count(read.length, 'file')}, for ${audience}. Hidden files are never read.`,
      read.map(
        ({ name, narrower }) => name + (narrower.length > 0 ? ` (some or all needs ${narrower.join(', ')})` : ''),
      ),
    ),
  filesSkipped: (problems: readonly string[]) => listed('Skipped, or not read in full:', problems),
  // A long list of files has by now pushed the audience off the screen.
  confirmSource: (files: number, audience: Audience) =>
    `Use this folder of ${count(files, 'file')}, for ${typeof audience === 'string' ? audience : `#${audience.name}`}?`,
  noSource: 'It has no documents yet. Add a folder under sources in the configuration.',

  written(files: readonly Pick<Written, 'kind' | 'path'>[]) {
    const width = Math.max(...files.map(({ path }) => path.length));
    return listed(
      'Written:',
      files.toReversed().map(({ kind, path }) => `${path.padEnd(width)}  ${FILES[kind]}`),
    );
  },
  trial: ({ name }: Account, dailyDollars: number) =>
    `Trial mode is on: the assistant works only for ${name}. It stops for the day once the model has cost ${dailyDollars} US dollars. To change either, edit trial or caps in the configuration.`,
  sleep:
    'It answers only while this machine is awake. On a laptop that sleeps, questions wait and are answered late, when it wakes.',
  next({ handle, channels, config }: { handle: string; channels: readonly string[]; config?: string }) {
    const flag = config === undefined ? '' : ` --config ${quoted(config)}`;
    const including = channels.length > 0 ? `, including ${channels.map((name) => `#${name}`).join(' and ')}` : '';
    return listed('Next:', [
      `1. In Slack, say /invite @${handle} in each channel where it should answer${including}. A direct message needs no invitation.`,
      `2. Check everything:  threadwork doctor${flag}`,
      `3. Run it:            threadwork start${flag}`,
    ]);
  },
};

export const CONFIG_COMMENTS = {
  head: 'Paths are from this file. Tokens belong in the .env beside it, never here.',
  trial: [
    'Trial mode: the assistant works only for these people. To widen it, add names from `people`,',
    'or write `people: anyone`. To keep it to some channels, add `channels: [C012AB3CD]`.',
    'Delete the `trial` key to open it up.',
  ].join('\n'),
  caps: 'The most that the model may cost, in US dollars a day. Add `per_person: 5` to cap each person too.',
  people: 'Access goes by Slack member ID. A full member needs no entry to read team material.',
  person: ({ name, standing }: Account) => `${standing === 'guest' ? 'A guest: ' : ''}${name}`,
  labels: 'Who may read each label, as in `finance: [NAME, NAME]`. owner, team and public are built in.',
  directMessages: 'Who may send it direct messages: a list of people, or the word team.',
  sources: 'Folders to answer from, as in `- { path: ./docs, audience: team }`.',
  lists: 'Slack Lists of tasks, as in `- { id: F012AB3CD, audience: team }`.',
  model: 'The provider is anthropic, openai, or offline, which only quotes passages.',
  memory: 'Whether answers may use remembered facts, and whether people may add to them.',
  ignored: "Threadwork's tokens and store",
};
