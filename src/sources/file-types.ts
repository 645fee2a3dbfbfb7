import { formatOf } from '../formats/convert.js';
import { isPlainText } from './file-text.js';

/** People expect these to be read, so each is a named gap. A picture, an archive or a program is only skipped. */
const OTHER_DOCUMENTS =
  /\.(?:doc|docm|dotx|rtf|odt|pages|xls|xlsm|xlsb|ods|numbers|ppt|pptx|pptm|ppsx|odp|epub|eml|msg|one|paper|gform|gdraw|mht|mhtml)$/i;

export function isReadable(name: string): boolean {
  return isPlainText(name) || formatOf(name) !== undefined;
}

export function isDocument(name: string): boolean {
  return isReadable(name) || OTHER_DOCUMENTS.test(name);
}
