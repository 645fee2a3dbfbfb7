// A Bolt bot that stores nothing and decides nothing. It makes the calls that Threadwork makes for a turn, and sends
// the model the very requests that Threadwork was recorded sending. The SDKs are the root's, so the versions are ours.
import { readFileSync } from 'node:fs';
import Anthropic from '@anthropic-ai/sdk';
import { App, LogLevel } from '@slack/bolt';
import { WebClient } from '@slack/web-api';
import { postingFetch } from '../../dist/providers/fetch.js';
import { plainFetch } from '../../dist/slack/http.js';

const { requests, post } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const { SLACK_BOT_TOKEN: token, SLACK_APP_TOKEN: appToken, SLACK_API_URL: slackApiUrl } = process.env;
// Part of Threadwork's speed is its HTTP client, which has nothing to do with storage. A tuned bot has it too.
const isTuned = process.argv[3] === 'tuned';
const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseURL } = process.env;
const model = new Anthropic({ apiKey, baseURL, fetch: isTuned ? postingFetch : undefined });
const clientOptions = { slackApiUrl, maxRequestConcurrency: Infinity };
const app = new App({ token, appToken, socketMode: true, clientOptions, logLevel: LogLevel.ERROR, convoStore: false });
const client = isTuned ? new WebClient(token, { ...clientOptions, fetch: plainFetch }) : app.client;
const turnsTaken = new Map();

const readAudience = (channel) =>
  Promise.all([client.conversations.info({ channel }), client.conversations.members({ channel, limit: 999 })]);

app.event('app_mention', async ({ event: { channel, ts, thread_ts = ts } }) => {
  const turn = turnsTaken.get(thread_ts) ?? 0;
  turnsTaken.set(thread_ts, turn + 1);
  void client.apiCall('assistant.threads.setStatus', { channel_id: channel, thread_ts, status: 'is working' });
  await readAudience(channel);
  await Promise.all(requests[turn].map((request) => model.messages.stream(request).finalMessage()));
  await readAudience(channel);
  await client.apiCall('chat.postMessage', { ...post, channel, thread_ts });
});

process.on('SIGTERM', () => process.exit());
await app.start();
