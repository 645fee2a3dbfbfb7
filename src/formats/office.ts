import { posix } from 'node:path';
import { unzipSync } from 'fflate';
import { SaxesParser } from 'saxes';
import { FileProblem } from '../sources/file-problem.js';
import { unreadable } from '../wording/formats.js';
import { dateIn } from './converted.js';
import { checkDepth, MAX_UNPACKED_MB } from './limits.js';

/** Names are given without their prefixes, which differ from one writer to the next. */
export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  text: string;
}

export interface Relation {
  /** The last word of its type, such as `styles`. */
  type: string;
  /** A part's path, or an external address. */
  target: string;
}

const CHUNK_BYTES = 2 ** 16;
/** Office wraps an encrypted file in the container of its old formats. */
const OLD_CONTAINER = 'd0cf11e0';

/** The zip of XML parts that a DOCX or XLSX file is. */
export class OfficeFile {
  readonly main: string;
  readonly #parts: Map<string, Uint8Array>;

  constructor(bytes: Uint8Array, kind: 'DOCX' | 'XLSX') {
    const magic = Buffer.from(bytes.subarray(0, 4)).toString('hex');
    if (magic === OLD_CONTAINER) throw new FileProblem(unreadable.lockedOrOld(kind));
    if (!magic.startsWith('504b')) throw new FileProblem(unreadable.wrongKind(kind));
    this.#parts = unpack(bytes);
    this.main = this.related('', 'officeDocument') ?? '';
    if (!this.main.startsWith(kind === 'DOCX' ? 'word/' : 'xl/')) throw new FileProblem(unreadable.wrongKind(kind));
  }

  /** Streams a part, and builds only the outermost elements with these names, one at a time. */
  *elements(path: string | undefined, ...names: string[]): Generator<XmlElement> {
    if (path === undefined) return;
    const bytes = this.#parts.get(path.toLowerCase());
    if (!bytes) throw new Error('A part is missing');
    const parser = new SaxesParser();
    const open: XmlElement[] = [];
    const finished: XmlElement[] = [];
    const addText = (text: string) => {
      const element = open.at(-1);
      if (element) element.text += text;
    };
    parser.on('opentag', (tag) => {
      const name = localName(tag.name);
      if (open.length === 0 && !names.includes(name)) return;
      const element: XmlElement = { name, attributes: {}, children: [], text: '' };
      for (const key in tag.attributes) element.attributes[localName(key)] = tag.attributes[key];
      open.at(-1)?.children.push(element);
      checkDepth(open.push(element));
    });
    parser.on('text', addText);
    parser.on('cdata', addText);
    parser.on('closetag', () => {
      const element = open.pop();
      if (element && open.length === 0) finished.push(element);
    });
    const decoder = new TextDecoder('utf-8', { fatal: true });
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
      parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
      yield* finished.splice(0);
    }
    parser.close();
  }

  /** What a part refers to, by ID. */
  relations(part: string): Map<string | undefined, Relation> {
    const folder = posix.dirname(part);
    const path = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
    if (!this.#parts.has(path.toLowerCase())) return new Map();
    return new Map(
      Array.from(this.elements(path, 'Relationship'), ({ attributes: { Id, Type = '', Target = '', TargetMode } }) => {
        const target = TargetMode === 'External' ? Target : posix.resolve('/', folder, Target).slice(1);
        return [Id, { type: posix.basename(Type), target }];
      }),
    );
  }

  related(part: string, type: string): string | undefined {
    return [...this.relations(part).values()].find((relation) => relation.type === type)?.target;
  }

  /** The date of the last save is not used, since an edit to hidden content would move it. */
  created(): string | undefined {
    const [created] = this.elements(this.related('', 'core-properties'), 'created');
    return dateIn(created?.text);
  }
}

export function child(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((parent, name) => parent?.children.find((each) => each.name === name), element);
}

export function descendants(element: XmlElement, name: string): XmlElement[] {
  return element.children.flatMap((each) => (each.name === name ? [each] : descendants(each, name)));
}

export function isTrue(value: string | undefined): boolean {
  return value === '1' || value === 'true' || value === 'on';
}

function unpack(bytes: Uint8Array): Map<string, Uint8Array> {
  let declared = 0;
  // The first pass reads only the zip's directory. In the second, no part can grow past the size that it declared.
  unzipSync(bytes, {
    filter({ originalSize }) {
      declared += originalSize;
      if (declared > MAX_UNPACKED_MB * 2 ** 20) throw new FileProblem(unreadable.unpacksTooLarge(MAX_UNPACKED_MB));
      return false;
    },
  });
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(?:xml|rels)$/i.test(name) });
  return new Map(Object.entries(parts).map(([path, part]) => [path.toLowerCase(), part]));
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
