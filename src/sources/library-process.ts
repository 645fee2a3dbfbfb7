import pLimit from 'p-limit';
import { systemClock } from '../clock.js';
import { Collection } from './collection.js';
import type { LibraryRequest } from './library.js';
import { Reader } from './reader.js';
import { serve, tellParent } from './subprocess.js';
import { toRows } from './wire.js';

const collection = new Collection(new Reader(systemClock), (warning) => tellParent({ warning }));
const inTurn = pLimit(1);

async function answer({ settings, at, call }: LibraryRequest): Promise<unknown> {
  await collection.refresh(settings, at);
  switch (call.type) {
    case 'refresh':
      return null;
    case 'withheld':
      return collection.withheld();
    case 'search':
      return toRows(await collection.search(call.clearance, call.query, call.limit, call.topic), call.clearance);
    case 'read':
      return toRows(await collection.read(call.clearance, call.source), call.clearance);
    case 'countIntact':
      return collection.countIntact(call.clearance, call.evidence);
  }
}

// One at a time, so that each is answered under the settings that it came with.
serve((request: LibraryRequest) => inTurn(answer, request));
