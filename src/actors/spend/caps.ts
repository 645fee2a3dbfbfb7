/** US dollars a day. `Infinity` is no cap. */
export interface Caps {
  daily: number;
  perPerson: number;
  /** By account, in place of `perPerson`. */
  people: ReadonlyMap<string, number>;
}
