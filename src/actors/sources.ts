import type { Evidence, Labelled } from '../access/gate.js';
import type { Clearance, Label } from '../access/labels.js';

export interface Passage {
  source: string;
  heading: string;
  text: string;
  /** How the model is to take it: as a dated export, as speech in a transcript, as one person's account. */
  note?: string;
  /** It stands for a file that could not be read, and `text` says why. */
  unreadable?: boolean;
  /** From a search: how much of the query it holds, from 0 to 1, with rare words weighing more. */
  match?: number;
}

/** Whether a passage is about what was asked, and not just the best of a poor lot. */
export function isStrong({ match = 0 }: Passage): boolean {
  return match >= 0.5;
}

/** Labelled passages. Every result is what it would be if nothing outside the clearance existed. */
export interface Sources {
  /** The conversations that some source takes as its audience. */
  conversations(): string[];
  /** `topic` is what the thread is about, which helps a query too short to stand alone. */
  search(clearance: Clearance, query: string, limit: number, topic?: string): Promise<Labelled<Passage>[]>;
  /** Empty for a source that is forbidden, as for one that is missing. */
  read(clearance: Clearance, source: string): Promise<Labelled<Passage>[]>;
  /** How many of these passages, from the first on, are unchanged and permitted. Reads the sources themselves. */
  countIntact(clearance: Clearance, evidence: readonly Evidence[]): Promise<number>;
}

/** Reads a file that is in no source, such as an attachment, and keeps nothing of it. */
export interface Documents {
  /**
   * Its permitted passages, which have no origin. Fences and bank details in it narrow `labels` as they would in a
   * source. A file that cannot be read gives one `unreadable` passage.
   */
  passagesOf(
    file: { name: string; bytes: Uint8Array; labels: readonly Label[] },
    clearance: Clearance,
  ): Promise<Labelled<Passage>[]>;
}
