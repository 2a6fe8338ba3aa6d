const UNSAFE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Spells out the characters that a terminal would obey instead of showing, line breaks included. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A user's word as messages show it. */
export function quoted(text: string): string {
  return `"${printable(text.length > 80 ? `${text.slice(0, 80)}...` : text)}"`;
}
