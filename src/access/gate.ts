import { z } from 'zod';
import { permits, PUBLIC, union, type Clearance, type Label } from './labels.js';

const Labels = z.array(z.string()).min(1).readonly();

/** A passage that a model was shown, without its text. */
export const Evidence = z.object({
  source: z.string(),
  revision: z.string(),
  labels: Labels /** Where a person can open its source. */,
  url: z.string().optional(),
  /** The clearance that it was cut for, when it is passed on to a reader who may have a wider one. */
  cutFor: Labels.optional(),
});
export type Evidence = z.infer<typeof Evidence>;

let unwrap: <T>(item: Labelled<T>) => T;

/** Content with its labels. It is private to this file, so it reaches a model, a post or a log only through a gate. */
export class Labelled<T> {
  readonly #content: T;

  static {
    unwrap = (item) => item.#content;
  }

  constructor(
    content: T,
    readonly labels: readonly Label[],
    readonly origin?: Omit<Evidence, 'labels'>,
  ) {
    if (labels.length === 0) throw new Error('Content with no label would be readable by anyone');
    this.#content = content;
  }
}

/** How labelled content is written to the store and read back. */
export function storedLabelled<T>(content: z.ZodType<T, T>) {
  return z.codec(
    z.object({ labels: Labels, content }),
    z.custom<Labelled<T>>((value) => value instanceof Labelled),
    {
      decode: (row) => new Labelled<T>(row.content, row.labels),
      encode: (item) => ({ labels: item.labels, content: unwrap(item) }),
    },
  );
}

/** Lets through what a clearance permits, and remembers what it let through. */
export class Gate {
  #labels: Label[] = [];
  #loose = 0;
  readonly #evidence = new Map<string, Evidence>();

  constructor(readonly clearance: Clearance) {}

  /** The content, or nothing: a refusal leaves no trace. */
  admit<T>(item: Labelled<T>): T | undefined {
    if (!permits(this.clearance, item.labels)) return undefined;
    if (!permits(this.#labels, item.labels)) this.#labels = union(this.#labels, item.labels);
    if (item.origin) this.#evidence.set(evidenceId(item.origin), { ...item.origin, labels: item.labels });
    else if (!permits([PUBLIC], item.labels)) this.#loose += 1;
    return unwrap(item);
  }

  admitAll<T>(items: readonly Labelled<T>[]): T[] {
    return items.map((item) => this.admit(item)).filter((content) => content !== undefined);
  }

  /** Labels something made from what was admitted: it carries the labels of all its ingredients. */
  derive<T>(content: T): Labelled<T> {
    return new Labelled(content, this.#labels);
  }

  get labels(): readonly Label[] {
    return this.#labels;
  }

  /** How many restricted things it has admitted that are not passages, such as a tool's own results. */
  get loose(): number {
    return this.#loose;
  }

  /** The passages admitted, in order, each once. */
  get evidence(): Evidence[] {
    return [...this.#evidence.values()];
  }
}

export function evidenceId({ source, revision }: Omit<Evidence, 'labels'>): string {
  return `${revision} ${source}`;
}
