import { columns } from '../base/layout.ts';

export const MOST_ROWS = 60;

export function table(heading: readonly string[], rows: readonly (readonly string[])[], total = rows.length): string[] {
  const more = total - MOST_ROWS;
  return [...columns([heading, ...rows.slice(0, MOST_ROWS)]), ...(more > 0 ? [`... and ${more} more`] : [])];
}
