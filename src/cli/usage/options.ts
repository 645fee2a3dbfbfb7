import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { withHome } from '../../home-folder.js';

export const config = () =>
  new Option('--config <file>', 'the configuration').default('threadwork.yaml').argParser((typed) => {
    const file = withHome(typed);
    // Whether a missing file is a fault is for the command to say. A device or a pipe could be read for ever.
    if (file !== '' && (!existsSync(file) || statSync(file).isFile())) return file;
    throw new InvalidArgumentError(
      `It must be a file, such as ${join(isFolder(file) ? file : '', 'threadwork.yaml')}.`,
    );
  });
export const showText = () => new Option('--show-text', 'show messages, drafts and passages, whatever their labels');
export const port = () =>
  new Option('--port <number>', "the console's port (default: a free one)").argParser(upTo(65_535));

export const upTo = (most: number) => (written: string) => {
  if (/^[1-9]\d*$/.test(written) && Number(written) <= most) return Number(written);
  throw new InvalidArgumentError(`It must be 1 to ${most}.`);
};

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();
