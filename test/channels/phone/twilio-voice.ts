// Twilio's voice service: its REST API, for the real SDK, and its signed webhooks.
import assert from 'node:assert/strict';
import { createHmac, randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback, type Handler } from '../../../src/sandbox/loopback.js';
import { PUBLIC_URL } from '../../support/personal-world.js';
import { Caller, type Hook } from './caller.js';

const ACCOUNT = `AC${'0'.repeat(32)}`;
export const TOKEN = 'dummy-twilio-token';
export const [OWNER, FROM, STRANGER] = ['+15555550100', '+15555550199', '+15555550142'];
export const PIN = '480371';

/** The request that the program's port gets, once a proxy has taken off the public address. */
export function signed({ url, fields }: Hook, origin: string, token = TOKEN) {
  const [address = ''] = url.split('#');
  assert(address.startsWith(PUBLIC_URL));
  const text = Object.keys(fields)
    .toSorted()
    .reduce((all, key) => all + key + fields[key], address);
  const headers = { 'x-twilio-signature': createHmac('sha1', token).update(text).digest('base64') };
  const body = new URLSearchParams(fields);
  return new Request(origin + address.slice(PUBLIC_URL.length), { method: 'POST', headers, body });
}

/** `fallback` gets the requests that are not about voice, so that one TWILIO_API_URL can serve SMS too. */
export async function startVoice(post: (hook: Hook) => Promise<string>, fallback?: Handler) {
  const newCall = (From, To, statusUrl) => {
    const CallSid = `CA${randomBytes(16).toString('hex')}`;
    const call = new Caller({ AccountSid: ACCOUNT, CallSid, From, To }, post, statusUrl ?? undefined);
    voice.calls.push(call);
    return call;
  };

  const handle: Handler = (request, body, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const route = `${request.method} ${pathname.replace(`/2010-04-01/Accounts/${ACCOUNT}`, '')}`;
    const form = Object.fromEntries(new URLSearchParams(body));
    const refuse = (status, code) => sendJson(response, { status, code, message: `Refused for ${OWNER}` }, status);
    voice.requests.push(route);
    if (request.headers.authorization !== `Basic ${btoa(`${ACCOUNT}:${TOKEN}`)}`) return refuse(401, 20_003);
    if (route === 'GET .json') return sendJson(response, voice.account);
    if (route === 'GET /IncomingPhoneNumbers.json') {
      const found = [voice.number].filter(({ phone_number }) => phone_number === searchParams.get('PhoneNumber'));
      return sendJson(response, { incoming_phone_numbers: found, next_page_uri: null, page: 0, page_size: 20 });
    }
    const named = voice.calls.find(({ fields }) => route === `POST /Calls/${fields.CallSid}.json`);
    if (named && form.Status === 'completed') {
      named.state = 'ended';
      return sendJson(response, { sid: named.fields.CallSid });
    }
    if (route !== 'POST /Calls.json') return fallback ? fallback(request, body, response) : refuse(404, 20_404);

    const { fault } = voice;
    voice.fault = undefined;
    if (fault === 'refuse' || form.From !== FROM || !form.To || !form.Url) return refuse(400, 21_215);
    if (fault === 'time_out') return refuse(408, 20_408);
    if (fault === 'drop_before') return void response.destroy();
    const call = newCall(FROM, form.To, form.StatusCallback);
    const answer = (by = 'human') => call.request(form.Url!, form.MachineDetection ? { AnsweredBy: by } : {});
    const dialled = Object.assign(call, { answer });
    voice.dialled.push(dialled);
    if (fault === 'drop_after') response.destroy();
    else if (fault !== 'hang') sendJson(response, { sid: call.fields.CallSid, status: 'queued' }, 201);
    voice.onDialled(dialled);
  };

  const server = await serveOnLoopback(handle);
  onTestFinished(() => server.close());
  const voice = {
    handle,
    settings: { phone: { owner: OWNER, from: FROM } },
    env: {
      TWILIO_ACCOUNT_SID: ACCOUNT,
      TWILIO_AUTH_TOKEN: TOKEN,
      TWILIO_API_URL: `http://${server.host}`,
      THREADWORK_PHONE_PIN: PIN,
    },
    account: { sid: ACCOUNT, status: 'active', type: 'Full' },
    number: {
      phone_number: FROM,
      capabilities: { voice: true, sms: true },
      voice_url: `${PUBLIC_URL}/twilio/voice#rc=3&rp=ct,rt,5xx`,
      voice_method: 'POST',
      voice_application_sid: null as string | null,
      status_callback: `${PUBLIC_URL}/twilio/voice/status` as string | null,
      status_callback_method: 'POST',
    },
    requests: [] as string[],
    calls: [] as Caller[],
    dialled: [] as (Caller & { answer(by?: string): Promise<void> })[],
    /** For the next request to make a call. */
    fault: undefined as 'refuse' | 'time_out' | 'drop_before' | 'drop_after' | 'hang' | undefined,
    onDialled: (_call): unknown => undefined,

    async ring(from = OWNER) {
      const call = newCall(from, FROM, voice.number.status_callback);
      await call.request(voice.number.voice_url, { CallStatus: 'ringing' });
      return call;
    },
  };
  return voice;
}
