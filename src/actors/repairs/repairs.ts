import type { RepairsEntry } from '../../config/repairs-entry.js';
import type { Feature, FeatureParts } from '../feature.js';

export class Repairs implements Feature {
  readonly tools = [];

  constructor(readonly parts: FeatureParts & { settings: () => RepairsEntry; mayRemember: () => boolean }) {}
}
