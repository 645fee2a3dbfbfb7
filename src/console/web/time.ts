const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });

/** The time of day, and the date if it is not today's. */
export function when(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? CLOCK : DAY).format(at);
}
