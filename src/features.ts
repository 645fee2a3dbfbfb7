import { Alerts, type Watched } from './actors/alerts/alerts.js';
import { Verdicts } from './actors/alerts/verdicts.js';
import { Digests } from './actors/digest/digests.js';
import type { Feature, FeatureParts } from './actors/feature.js';
import { Handoffs } from './actors/handoffs/handoffs.js';
import type { Meter } from './actors/spend/meter.js';
import { Repairs } from './actors/repairs/repairs.js';
import { Retention } from './actors/retention/retention.js';
import type { Config } from './config/config.js';
import type { openMemory } from './memory/open.js';

/** The capabilities that follow the configuration. Each is asked in this order whether a message is its command. */
export function featuresOf(
  config: () => Config,
  meter: Meter,
  memory: ReturnType<typeof openMemory>,
  watched: Watched,
) {
  return (parts: FeatureParts): Feature[] => [
    new Digests({ ...parts, meter, settings: () => config().digest }),
    new Handoffs(parts),
    new Repairs({ ...parts, settings: () => config().repairs, mayRemember: () => config().memory.write }),
    ...memory.features(parts),
    new Retention({ ...parts, days: () => config().retention.days }),
    new Alerts({ ...parts, ...watched, isHeld: (id) => parts.holds.isHeld(id) }),
    new Verdicts(parts),
  ];
}
