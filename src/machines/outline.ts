import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';

export interface OutlinedTransition {
  /** `state.event`, and a number from 1 where the event has several. The chart's own ID stands for every state. */
  id: string;
  source: string;
  /** `always` if it needs no event. */
  event: string;
  guard?: string;
  /** Absent if the state is not left. */
  target?: string;
}

/** A flat chart as plain data, read from the machine's own definition. */
export interface Outline {
  id: string;
  initial: string;
  states: { name: string; description: string; transient: boolean }[];
  transitions: OutlinedTransition[];
}

export function outlineOf({ id, root }: AnyStateMachine): Outline {
  const states = Object.values<AnyStateNode>(root.states);
  return {
    id,
    initial: root.initial.target[0]?.key ?? '',
    states: states.map(({ key, description = '', always }) => ({ name: key, description, transient: Boolean(always) })),
    transitions: [root, ...states].flatMap(transitionsOf).map((transition) => ({
      id: transitionId(transition),
      source: transition.source.key,
      event: eventOf(transition),
      guard: transition.guard === undefined ? undefined : guardName(transition.guard),
      target: transition.target?.[0]?.key,
    })),
  };
}

/** The machine's configuration as JSON, which is what Stately's tools read. */
export function definitionOf({ config }: AnyStateMachine): string {
  return JSON.stringify(config, (_, value: unknown) => (typeof value === 'function' ? guardName(value) : value));
}

const ids = new WeakMap<AnyTransitionDefinition, string>();

export function transitionId(transition: AnyTransitionDefinition): string {
  const id = ids.get(transition) ?? nameOf(transition);
  ids.set(transition, id);
  return id;
}

function nameOf(transition: AnyTransitionDefinition): string {
  const { source } = transition;
  const rivals = transitionsOf(source).filter((other) => eventOf(other) === eventOf(transition));
  const name = `${source.key}.${eventOf(transition)}`;
  return rivals.length > 1 ? `${name}.${rivals.indexOf(transition) + 1}` : name;
}

function transitionsOf({ transitions, always = [] }: AnyStateNode): AnyTransitionDefinition[] {
  return [...transitions.values(), always].flat();
}

function eventOf({ eventType }: AnyTransitionDefinition): string {
  return String(eventType) || 'always';
}

/** XState's `and`, `or` and `not` are functions that carry their operands. */
function guardName(guard: unknown): string {
  if (typeof guard !== 'function') return String(guard);
  if (!('guards' in guard && Array.isArray(guard.guards))) return guard.name;
  const operands = guard.guards.map(guardName);
  return guard.name === 'not' ? `not ${operands.join()}` : operands.join(` ${guard.name} `);
}
