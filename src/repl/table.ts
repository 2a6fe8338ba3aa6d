export const MOST_ROWS = 60;

/** Cells that are lined up only when they are shown, and so can be fitted to a terminal. */
export interface Table {
  readonly heading?: readonly string[];
  readonly rows: readonly (readonly string[])[];
  readonly indent?: string;
}

export type Line = string | Table;

export function table(heading: readonly string[], rows: readonly (readonly string[])[], total = rows.length): Line[] {
  const more = total - MOST_ROWS;
  return [{ heading, rows: rows.slice(0, MOST_ROWS) }, ...(more > 0 ? [`... and ${more} more`] : [])];
}
