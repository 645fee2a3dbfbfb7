import { documentOf } from './document.js';
import { FileProblem } from './file-problem.js';
import { isPlainText, plainText, type FileText } from './file-text.js';
import { passagesOf } from './passages.js';
import type { ReadingJob } from './reader.js';
import { serve } from './subprocess.js';
import { toRows } from './wire.js';

async function textOf({ name, content }: ReadingJob): Promise<FileText> {
  if (!(content instanceof Uint8Array)) return content;
  if (isPlainText(name)) return plainText(content);
  const { convert } = await import('../formats/convert.js');
  // A message's bytes are a view of a larger buffer, and some converters take the whole buffer.
  const { markdown, ...converted } = await convert(name, new Uint8Array(content));
  return { markdown, converted };
}

serve(async (job: ReadingJob) => {
  try {
    const text = await textOf(job);
    if (job.type === 'convert') return text;
    return toRows(passagesOf(documentOf(job.name, text, job.labelling), job.clearance), job.clearance);
  } catch (error) {
    if (!(error instanceof FileProblem)) throw error;
    return { problem: error.line ? `at line ${error.line}, ${error.message}` : error.message };
  }
});
