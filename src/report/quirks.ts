import { OPTION_ROWS } from '../nova/options.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';

const CAUSES = new Map<string, string | undefined>([
  ...QUIRK_ROWS.map(({ name, cause }) => [name, cause] as const),
  ...OPTION_ROWS.map(({ section, name, safe }) => [`${section}.${name}`, safe?.cause] as const),
]);

/** What goes wrong unless this quirk or option is changed. */
export function causeOf(setting: string): string {
  return CAUSES.get(setting) ?? setting;
}
