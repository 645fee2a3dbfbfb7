const TOKEN = 'threadwork token';

/** The server's own words for a request that it would not answer. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Takes the token out of the address, so that the address can be shared and a new tab still works. */
export function keepToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return false;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', '/');
  return true;
}

/** With a body, a POST. */
export async function request<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(`/api/${path}`, {
    headers: { authorization: `Bearer ${encodeURIComponent(localStorage.getItem(TOKEN) ?? '')}` },
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  });
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the server is built with this page, from the same types.
  const answer = (await response.json()) as T & { error: string };
  if (!response.ok) throw new Refused(response.status, answer.error);
  return answer;
}

export function messageOf(error: unknown): string {
  return error instanceof Refused ? error.message : 'Threadwork cannot be reached.';
}
