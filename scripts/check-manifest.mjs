// Checks slack-manifest.json against Slack's published schemas (github.com/slackapi/manifest-schema).
// Usage: node scripts/check-manifest.mjs SCHEMA...
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const schemas = process.argv.slice(2);
if (schemas.length === 0) throw new Error('Name at least one schema file');

for (const file of schemas) {
  const ajv = new Ajv({ strict: false, validateFormats: false, allErrors: true });
  const valid = ajv.validate(read(file), read('slack-manifest.json'));
  console.log(`${file}: ${valid ? 'valid' : ajv.errorsText()}`);
  if (!valid) process.exitCode = 1;
}
