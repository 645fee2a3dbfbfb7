// From actions to what is said and stored of them.
import { Labelled } from '../../access/gate.js';
import { PUBLIC, union } from '../../access/labels.js';
import type { Action, Cells } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { Channel } from '../channel.js';
import type { Cause } from '../delivery/effects.js';
import type { Ingredients } from '../delivery/rendered.js';
import { namesOf, type NameOf } from '../names.js';
import { evidenceOf, labelsOf } from './action.js';

export function ingredientsOf(actions: readonly Action[]): Ingredients {
  return { labels: union([PUBLIC], labelsOf(actions)), evidence: evidenceOf(actions) };
}

/** The names of these people, and of everyone in these actions and cells. */
export function namesIn(
  channel: Channel,
  people: readonly string[],
  actions: readonly Action[],
  read: readonly (Cells | undefined)[] = [],
): Promise<NameOf> {
  const asked = actions.flatMap((action) =>
    action.type === 'call' ? [] : [action.cells, ...(action.type === 'update' ? [action.before] : [])],
  );
  return namesOf(channel, [...people, ...[...asked, ...read].flatMap((cells) => cells?.assignees ?? [])]);
}

/** One effect, whose payload says what it does and is never posted. */
export function writeEffect(
  cause: Cause & Pick<Effect, 'request'>,
  number: number,
  write: NonNullable<Effect['write']>,
  description: string,
): Effect {
  const key = `${cause.input}#write${String(number).padStart(2, '0')}`;
  return { ...cause, key, write, payload: new Labelled(description, ingredientsOf([write.action]).labels) };
}
