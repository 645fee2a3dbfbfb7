import { systemClock } from '../clock.js';
import type { Config } from '../config/config.js';
import { Viewer, type ViewerParts } from './viewer.js';

/** A viewer that also knows the configuration's caps, and its names for people and for the assistant. */
export function viewerFor(config: () => Config, parts: Pick<ViewerParts, 'store' | 'text'>): Viewer {
  const people = () => config().policy.people.flatMap(({ name, account }) => (account ? [{ id: account, name }] : []));
  return new Viewer({
    ...parts,
    now: () => systemClock.now(),
    caps: () => config().caps,
    assistant: () => config().name,
    aliases: (of) => (of === 'person' ? people() : []),
  });
}
