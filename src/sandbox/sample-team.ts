import type { Workspace } from './workspace.js';

/** Lantern Events, a made-up team. Its configuration and documents are in sample/. */
export const PEOPLE = {
  founder: 'U0SAMPLE01',
  treasurer: 'U0SAMPLE02',
  producer: 'U0SAMPLE03',
  crew: 'U0SAMPLE04',
  guest: 'U0SAMPLE05',
};

export const ROOMS = {
  general: 'C0GENERAL1',
  finance: 'C0FINANCE1',
  production: 'C0PRODUCE1',
  gala: 'C0GALA0001',
};

const { founder, treasurer, producer, crew, guest } = PEOPLE;

/** Who is in each room at the start. */
export const MEMBERS: Readonly<Record<string, readonly string[]>> = {
  [ROOMS.general]: [founder, treasurer, producer, crew],
  [ROOMS.finance]: [founder, treasurer],
  [ROOMS.production]: [founder, treasurer, producer],
  [ROOMS.gala]: [founder, producer, crew, guest],
};

export function addSampleTeam(workspace: Workspace): void {
  workspace.addUser(founder, 'Fran Founder');
  workspace.addUser(treasurer, 'Tess Treasurer');
  workspace.addUser(producer, 'Pat Producer');
  workspace.addUser(crew, 'Casey Crew');
  workspace.addUser(guest, 'Gus Guest', { is_restricted: true });
  for (const [name, id] of Object.entries(ROOMS))
    workspace.open(id === ROOMS.general ? 'public' : 'private', MEMBERS[id] ?? [], { id, name });
}
