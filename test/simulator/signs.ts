// How a reader tells what a post says of threads and jobs. It is written apart from the product's own wording.

export const JOINED = 'Continuing from';
export const SEPARATED = 'Taking this on its own';
export const WHICH = /Which (?:earlier thread )?do you mean/;
export const PAUSED = 'Paused.';
export const KEPT = 'has paused me';
export const ASK_AGAIN = 'restored from a backup that is older';
export const IN_DOUBT = 'check whether its change was made';
export const BY_DM = 'by direct message, to approve';
export const MAY_BE_DONE = 'may have done this already';

const JOB_NEWS = {
  queued: /in the background as job `(\w{4})`/,
  stopped: /to the background as job `(\w{4})`/,
  started: /Starting job `(\w{4})`/,
  amended: /added that to job `(\w{4})`/,
  answered: /Job `(\w{4})` goes on with that/,
  reopened: /reopened job `(\w{4})`/,
  cancelled: /(?:Cancelled|` and) job `(\w{4})/,
  result: /Job `(\w{4})` is finished\.\s+RESULT/,
  question: /Job `(\w{4})` needs an answer/,
  failure: /couldn't finish job `(\w{4})`/,
};
export type JobNews = keyof typeof JOB_NEWS;

const PATTERNS = Object.entries(JOB_NEWS).map(([news, sign]) => [news, new RegExp(sign, 'g')] as const);

export function newsIn(text: string): { news: JobNews; id: string }[] {
  if (!text.includes('ob `')) return [];
  return PATTERNS.flatMap(([news, sign]) => [...text.matchAll(sign)].map(([, id]) => Object({ news, id })));
}

/** These come from the job itself. The rest are replies to a message. */
export function isReport(news: JobNews) {
  return news === 'result' || news === 'question' || news === 'failure';
}
