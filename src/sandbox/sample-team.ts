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

export function addSampleTeam(workspace: Workspace): void {
  const { founder, treasurer, producer, crew, guest } = PEOPLE;
  workspace.addUser(founder, 'Fran Founder');
  workspace.addUser(treasurer, 'Tess Treasurer');
  workspace.addUser(producer, 'Pat Producer');
  workspace.addUser(crew, 'Casey Crew');
  workspace.addUser(guest, 'Gus Guest', { is_restricted: true });
  workspace.open('public', [founder, treasurer, producer, crew], { id: ROOMS.general, name: 'general' });
  workspace.open('private', [founder, treasurer], { id: ROOMS.finance, name: 'finance' });
  workspace.open('private', [founder, treasurer, producer], { id: ROOMS.production, name: 'production' });
  workspace.open('private', [founder, producer, crew, guest], { id: ROOMS.gala, name: 'gala' });
}
