import { conversationsIn } from '../../access/labels.js';
import { BY_HAND as SAY } from '../../wording/doctor-live.js';
import { unsettled, type Check } from '../check.js';

/** What no call of the API can show. */
export const byHand: Check = {
  id: 'live.by_hand',
  title: 'By hand',
  *run({ need }) {
    yield unsettled(SAY.events);
    yield unsettled(SAY.delayedEvents);
    for (const { id, label } of need('config').lists)
      yield unsettled(SAY.listReaders(id, conversationsIn([label])[0] ?? label));
  },
};
