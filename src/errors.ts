export type ErrorCode =
  | 'bad_usage'
  | 'not_found'
  | 'bad_config'
  | 'bad_token'
  | 'unavailable'
  | 'store_in_use'
  | 'store_version'
  | 'store_unreadable'
  | 'store_unwritable';

/** An operating error. Its message is written for the operator and holds no message text and no token. */
export class ThreadworkError extends Error {
  override readonly name = 'ThreadworkError';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: ErrorCode): boolean {
  return error instanceof ThreadworkError && error.code === code;
}

/** A system error's code, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** For a caller that serves many Works, and must not be stopped by one whose rows cannot be read. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'store_unreadable')) return undefined;
    throw error;
  }
}
