import type { Evidence, Labelled } from '../access/gate.js';
import type { Clearance } from '../access/labels.js';

export interface Passage {
  source: string;
  heading: string;
  text: string;
}

/** Labelled passages. Every result is what it would be if nothing outside the clearance existed. */
export interface Sources {
  /** The conversations that some source takes as its audience. */
  conversations(): string[];
  search(clearance: Clearance, query: string, limit: number): Promise<Labelled<Passage>[]>;
  /** Empty for a source that is forbidden, as for one that is missing. */
  read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]>;
  /** How many of these passages, from the first on, are unchanged and permitted. Reads the sources themselves. */
  countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number>;
}
