import type { DigestEntry } from '../../config/digest-entry.js';
import type { Feature, FeatureParts } from '../feature.js';

export class Digests implements Feature {
  readonly tools = [];

  constructor(readonly parts: FeatureParts & { settings: () => DigestEntry }) {}
}
