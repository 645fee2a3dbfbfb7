import { systemClock } from '../clock.js';
import type { Config } from '../config/config.js';
import { Viewer, type ViewerParts } from './viewer.js';

/** A viewer that also knows people by their names in the configuration. */
export function viewerFor(config: () => Config, parts: Pick<ViewerParts, 'store' | 'text'>): Viewer {
  const people = () => config().policy.people.flatMap(({ name, account }) => (account ? [{ id: account, name }] : []));
  return new Viewer({ ...parts, now: () => systemClock.now(), aliases: (of) => (of === 'person' ? people() : []) });
}
