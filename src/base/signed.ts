import { createHash } from 'node:crypto';

/** Puts a line with a checksum before a file that its user may go on to edit, so that an edited one can be told. */
export function signed(opening: string, body: string): string {
  return `${opening}${createHash('sha256').update(body).digest('hex').slice(0, 16)}\n${body}`;
}

export function isAsSigned(opening: string, text: string): boolean {
  return text === signed(opening, text.slice(text.indexOf('\n') + 1));
}
