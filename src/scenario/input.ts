import type { Settings } from '../nova/options.ts';
import type { Boot, HostEntry, RequestEntry, Scenario } from './types.ts';

interface BootInput extends Omit<Boot, 'scheduler_hints'> {
  /** That many separate requests, issued together. */
  readonly burst?: number;
  readonly scheduler_hints?: Readonly<Record<string, string | readonly string[] | undefined>>;
}

type RequestInput = Exclude<RequestEntry, Boot> | BootInput;

/** Any option may also be given as nova.conf spells it, and options that are not modelled are allowed. */
type SectionInput<Options> = { readonly [Option in keyof Options]?: Options[Option] | string } & {
  readonly [option: string]: unknown;
};

/** A scenario as users may write it. Every `Scenario` is one too. */
export interface ScenarioInput extends Partial<Omit<Scenario, 'release' | 'config' | 'hosts' | 'steps'>> {
  /** Any OpenStack release, by name or number. */
  readonly release?: string | number;
  readonly config?: { readonly [Section in keyof Settings]?: SectionInput<Settings[Section]> } & {
    readonly [section: string]: object | undefined;
  };
  readonly hosts: readonly (HostEntry & { readonly count?: number })[];
  readonly steps?: readonly (RequestInput | { readonly parallel: readonly RequestInput[] })[];
}
