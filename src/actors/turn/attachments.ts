import type { Gate } from '../../access/gate.js';
import type { Label } from '../../access/labels.js';
import type { AttachedFile, Input } from '../../persistence/input-records.js';
import type { Image } from '../../persistence/session-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { GAPS } from '../../wording/notices.js';
import type { Channel } from '../channel.js';
import type { Run } from '../errands/errand.js';
import type { Documents, Passage } from '../sources.js';
import { inputsWhere, isReadable } from './inputs.js';

/** The files that one turn opens unasked, newest first. The model can ask for the others. */
const FILES_PER_TURN = 5;
/** At most 24,000 characters of a file at once. */
const PASSAGES_PER_PAGE = 20;
/** How far back a file is looked for by its name. */
const MESSAGES_SEARCHED = 200;

/** One page of a file, or why there is none. */
export interface ShownFile {
  name: string;
  passages: Passage[];
  page: number;
  pages: number;
  image?: Image;
  problem?: string;
}

type File = AttachedFile & { labels: readonly Label[] };

/** Files attached to messages. They are fetched for a turn, carry their conversation's label, and are never indexed. */
export class Attachments {
  constructor(private readonly parts: { store: ReadTables; channel: Channel; documents?: Documents }) {}

  /** The files of the messages that are to be answered, then of the others that the session has just been told. */
  async forTurn({ session: { gate, retires }, job }: Run, asked: readonly Input[], told: readonly Input[]) {
    const own = asked.flatMap((input) => filesOf(input, gate));
    const others = told.filter((input) => !asked.includes(input)).flatMap((input) => filesOf(input, gate));
    const shown: ShownFile[] = [];
    for (const file of [...own, ...others].slice(0, FILES_PER_TURN)) {
      const opened = await this.#open(file, 1, gate, job.signal);
      const isRefused = opened.image && retires === 'images_refused';
      shown.push(isRefused ? { ...opened, image: undefined, problem: GAPS.imageRefused } : opened);
    }
    const problems = shown
      .slice(0, own.length)
      .flatMap(({ name, problem }) => (problem ? [GAPS.attachment(name, problem)] : []));
    return {
      shown,
      images: shown.flatMap(({ image }) => image ?? []),
      gaps: [...problems, ...(own.length > FILES_PER_TURN ? [GAPS.tooManyFiles(FILES_PER_TURN)] : [])],
    };
  }

  /** The latest file of that name in the thread, up to the message being answered. */
  async read(asked: { work: string; input: string }, name: string, page: number, gate: Gate, signal: AbortSignal) {
    const range = { from: asked.input, limit: MESSAGES_SEARCHED };
    const messages = inputsWhere(this.parts.store, asked.work, (input) => isReadable(input, gate.clearance), range);
    const files = messages.flatMap((input) => filesOf(input, gate));
    const file = files.find((one) => one.name === name);
    return file && this.#open(file, page, gate, signal);
  }

  async #open({ id, name, labels }: File, wanted: number, gate: Gate, signal: AbortSignal): Promise<ShownFile> {
    const { channel, documents } = this.parts;
    const nothing = { name, passages: [], page: 1, pages: 1 };
    const got = await channel.download?.(id, signal);
    if (!got || !documents) return { ...nothing, problem: GAPS.noDownloads };
    if ('problem' in got) return { ...nothing, problem: got.problem };
    if ('image' in got) return { ...nothing, image: got.image };

    const all = gate.admitAll(await documents.passagesOf({ name: got.name, bytes: got.bytes, labels }, gate.clearance));
    const readable = all.filter(({ unreadable }) => !unreadable).map((passage) => ({ ...passage, source: name }));
    const pages = Math.max(1, Math.ceil(readable.length / PASSAGES_PER_PAGE));
    const page = Math.min(wanted, pages);
    const passages = readable.slice((page - 1) * PASSAGES_PER_PAGE, page * PASSAGES_PER_PAGE);
    const problem = all.length === 0 ? GAPS.nothingInFile : all.find(({ unreadable }) => unreadable)?.text;
    return { name, passages, page, pages, problem };
  }
}

function filesOf(input: Input, gate: Gate): File[] {
  const files = 'files' in input ? input.files : undefined;
  return files ? (gate.admit(files) ?? []).map((file) => ({ ...file, labels: files.labels })) : [];
}
