// One person's Home, in no service's format.

/** A message to link to. `thread` is set if it is a reply. */
export interface MessageLink {
  label: string;
  conversation: string;
  message: string;
  thread?: string;
}

export interface HomeEntry {
  markdown: string;
  /** Plain text, in small print below it. */
  details?: string[];
  link?: MessageLink;
  /** Its value comes back in a `HomePress`. */
  button?: { label: string; value: string };
}

export interface HomeSection {
  title: string;
  entries: HomeEntry[];
}

export interface HomePage {
  sections: HomeSection[];
  /** Plain text. */
  footer: string;
}
