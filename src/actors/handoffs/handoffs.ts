import type { Feature, FeatureParts } from '../feature.js';

export class Handoffs implements Feature {
  readonly tools = [];

  constructor(readonly parts: FeatureParts) {}
}
