import { Option } from 'commander';

export const config = () => new Option('--config <file>', 'the configuration').default('threadwork.yaml');
export const showText = () => new Option('--show-text', 'show messages, drafts and passages, whatever their labels');
