import { getDocumentProxy } from 'unpdf';
import { z } from 'zod';
import { FileProblem } from '../sources/file-problem.js';
import { omissions, unreadable } from '../wording/formats.js';
import { dateIn, sentences, type Reading } from './converted.js';
import { textBudget } from './limits.js';
import { blocksOf } from './pdf-layout.js';
import { linesOf, type Line, type Placed } from './pdf-lines.js';
import { isLabelLike } from './typed-labels.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf['getPage']>>;

const Info = z.object({ Title: z.string().optional(), CreationDate: z.string().optional() }).catch({});
const Numbers = z.array(z.number());
const Annotations = z.array(
  z
    .object({
      subtype: z.string(),
      contentsObj: z.object({ str: z.string() }).optional(),
      fieldValue: z.string().catch(''),
    })
    .partial()
    .catch({}),
);
/** What comes out of a font that does not say which letters its shapes are. */
const UNMAPPED = /[\p{Cc}\p{Co}\ufffd]/gu;

export async function readPdf(bytes: Uint8Array): Promise<Reading> {
  if (!Buffer.from(bytes.subarray(0, 1024)).includes('%PDF-')) throw new FileProblem(unreadable.wrongKind('PDF'));
  // PDF.js takes over the buffer that it is given, and by default would pass over what it cannot parse.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), {
    verbosity: 0,
    stopAtErrors: true,
    isEvalSupported: false,
  }).catch((error: unknown) => {
    throw error instanceof Error && error.name === 'PasswordException' ? new FileProblem(unreadable.encrypted) : error;
  });
  try {
    return await readPages(pdf);
  } finally {
    await pdf.destroy();
  }
}

async function readPages(pdf: Pdf): Promise<Reading> {
  const spend = textBudget();
  const pages: Line[][] = [];
  const blank: number[] = [];
  const omitted = new Set<string>();
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    const runs = await runsOn(page);
    const text = runs.map((run) => run.text).join('');
    spend(text.length);
    const lines = text.replace(UNMAPPED, '').length > text.length * 0.7 ? linesOf(runs, number) : [];
    if (lines.length === 0) blank.push(number);
    pages.push(lines);
    for (const { subtype, contentsObj, fieldValue } of Annotations.parse(await page.getAnnotations())) {
      if (isLabelLike(contentsObj?.str || fieldValue || '')) throw new FileProblem(unreadable.misplacedLabel);
      if (subtype === 'FreeText' || fieldValue) omitted.add(omissions.annotations);
    }
    page.cleanup();
  }
  if (blank.length === pdf.numPages) throw new FileProblem(unreadable.scan);
  const { Title, CreationDate } = Info.parse((await pdf.getMetadata()).info);
  return {
    blocks: blocksOf(pages),
    title: Title,
    date: dateIn(CreationDate?.replace(/^(?:D:)?(\d{4})(\d\d)(\d\d)/, '$1-$2-$3 ')),
    omitted: sentences([...(blank.length > 0 ? [omissions.pages(rangesOf(blank), blank.length)] : []), ...omitted]),
  };
}

async function runsOn(page: Page): Promise<Placed[]> {
  const viewport = page.getViewport({ scale: 1 });
  const { items } = await page.getTextContent();
  return items.flatMap((item) => {
    if (!('str' in item) || item.str.trim() === '') return [];
    const [, , shear = 0, height = 0, left = 0, bottom = 0] = Numbers.parse(item.transform);
    const [x = 0, y = 0] = Numbers.parse(viewport.convertToViewportPoint(left, bottom));
    return [{ text: item.str, x, y, width: item.width, size: Math.round(Math.hypot(shear, height) * 10) / 10 || 1 }];
  });
}

/** 3, 4, 5 and 9 as "3-5, 9". */
function rangesOf(numbers: readonly number[]): string {
  const ranges: number[][] = [];
  for (const number of numbers) {
    const last = ranges.at(-1);
    if (last?.at(-1) === number - 1) last[1] = number;
    else ranges.push([number]);
  }
  return ranges.map((range) => range.join('-')).join(', ');
}
