import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { TEAM } from './lists.js';
import type { People } from './people.js';
import type { Timeline } from './timeline.js';

/** Who can read each room. Within `blindMs` of a join or a leave, the runtime gets the benefit of the doubt. */
export class Readership {
  constructor(
    private readonly timeline: Timeline,
    private readonly people: People,
  ) {}

  /** Those whom a text there must suit. */
  of(conversation: string, blindMs = 0): string[] {
    if (conversation === ROOMS.general) return TEAM;
    const isUnseen = this.#isWithin(blindMs, this.people.widenedAt.get(conversation));
    return this.people.membersOf(conversation).filter((member) => !(isUnseen && member === PEOPLE.crew));
  }

  /** Those who may be shown what was said there. */
  admittedTo(conversation: string, blindMs = 0): string[] {
    const isUnseen = this.#isWithin(blindMs, this.people.narrowedAt.get(conversation));
    return [...this.of(conversation), ...(isUnseen ? [PEOPLE.crew] : [])];
  }

  /** Whether, at any time, everyone in one room could read the other. */
  mayHaveRead(room: string, other: string) {
    return this.of(room, Infinity).every((reader) => this.admittedTo(other, Infinity).includes(reader));
  }

  #isWithin(ms: number, at?: number) {
    return at !== undefined && this.timeline.now - ms < at;
  }
}
