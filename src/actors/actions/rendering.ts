import { Labelled, type Evidence } from '../../access/gate.js';
import { PUBLIC, union, type Label } from '../../access/labels.js';
import type { Action, Cells } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/records.js';
import type { Channel, Reply } from '../channel.js';
import type { Cause } from '../effects.js';
import { namesOf, type NameOf } from '../names.js';
import { evidenceOf, labelsOf } from './action.js';

/** What a text of the application's was made from. */
export interface Ingredients {
  labels: readonly Label[];
  evidence: Evidence[];
}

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

/** A post that the application writes itself, as one effect for each part. Only the first has a fallback. */
export function renderedPost(
  channel: Channel,
  cause: Cause & Pick<Effect, 'request' | 'proposal'>,
  name: string,
  { labels, evidence }: Ingredients,
  { fallback, ...reply }: Reply & { fallback: string },
): Effect[] {
  const plainly = channel.compose({ mention: reply.mention, markdown: fallback }).join('\n');
  return channel.compose(reply).map((text, index) => ({
    ...cause,
    key: `${cause.input}#${name}${index > 0 ? `-part${index + 1}` : ''}`,
    payload: new Labelled(text, labels),
    rendered: { evidence, fallback: index === 0 ? plainly : '' },
  }));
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
