// The type of a `config` as users write it. It takes the names that `config.ts` does, from the same tables.

import type { OpenSection, OtherOptions, OtherSection, SectionOfFamily } from '../nova/names.ts';
import type { RATIOS, Section, Settings } from '../nova/options.ts';

/** Those that are read only to settle others. */
interface Settling {
  DEFAULT: Record<`initial_${(typeof RATIOS)[number]}`, number>;
  quota: { server_groups: number };
}

/** Any value may also be given as nova.conf spells it, and `null` leaves an option unset. */
type Written<Options> = {
  readonly [Option in keyof Options]?: Options[Option] | string | null | (Option extends 'alias' ? object : never);
};

type Ignored<Option extends string> = { readonly [Name in Option]?: unknown };

type SectionInput<Name extends Section> = Written<Settings[Name]> &
  (Name extends keyof Settling ? Written<Settling[Name]> : unknown) &
  Ignored<Name extends OpenSection ? string : Exclude<OtherOptions[Name], keyof Settings[Name]>>;

/** The options of Nova, modelled or not. A plugin's own go under `plugin_config`. */
export type ConfigInput = { readonly [Name in Section]?: SectionInput<Name> } & {
  readonly [Name in OtherSection | SectionOfFamily]?: object;
};
