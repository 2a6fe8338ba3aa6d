// The scheduling options as Nova registers them. The value of any other option is never looked at.

import { OPTION_ROWS, type OptionRow, type OptionType, type OptionValue, RATIOS, XENA } from '../../nova/options.ts';

export type Value = OptionValue;

export interface Registered {
  readonly section: string;
  readonly name: string;
  readonly type: 'integer' | 'real' | 'flag' | 'text' | 'list' | 'repeated';
  readonly min?: number;
  /** Given where the modelled release has no default for the option, or has one that Nova leaves unset. */
  readonly default?: Value;
  /** Its name in `[DEFAULT]` before it moved. */
  readonly oldName?: string;
  /** The first release that ignores the old name. */
  readonly oldUntil?: OptionRow['oldUntil'];
}

const NOVA_TYPES: Readonly<Record<OptionType, Registered['type']>> = {
  integer: 'integer',
  real: 'real',
  flag: 'flag',
  name: 'text',
  text: 'text',
  'text or none': 'text',
  list: 'list',
  aliases: 'repeated',
  'property weights': 'list',
};

const MODELLED = OPTION_ROWS.map(
  ({ section, name, type, min, novaHasNoMin, novaDefault, oldName, oldUntil }): Registered => ({
    section,
    name,
    type: NOVA_TYPES[type],
    min: novaHasNoMin ? undefined : min,
    default: novaDefault,
    oldName,
    oldUntil,
  }),
);

const INITIAL_RATIOS = RATIOS.map(
  (ratio): Registered => ({ section: 'DEFAULT', name: `initial_${ratio}`, type: 'real', min: 0 }),
);

/** These become a host's `vcpus` and `numa`. */
const CPU_SETS: readonly Registered[] = [
  { section: 'DEFAULT', name: 'vcpu_pin_set', type: 'text', default: null },
  { section: 'compute', name: 'cpu_shared_set', type: 'text', default: null },
  { section: 'compute', name: 'cpu_dedicated_set', type: 'text', default: null },
];

export const isCpuSet = ({ section, name }: Pick<Registered, 'section' | 'name'>): boolean =>
  CPU_SETS.some((option) => option.section === section && option.name === name);

/** Read so that a value other than the default gets a warning, and so that `$name` can refer to it. */
const NOT_MODELLED: readonly Registered[] = [
  { section: 'DEFAULT', name: 'instance_build_timeout', type: 'integer', min: 0, default: 0 },
  { section: 'DEFAULT', name: 'shelved_offload_time', type: 'integer', default: 0 },
  { section: 'DEFAULT', name: 'resize_confirm_window', type: 'integer', min: 0, default: 0 },
  { section: 'DEFAULT', name: 'reclaim_instance_interval', type: 'integer', default: 0 },
  { section: 'DEFAULT', name: 'max_concurrent_snapshots', type: 'integer', min: 0, default: 5 },
  { section: 'quota', name: 'count_usage_from_placement', type: 'flag', default: false },
  { section: 'libvirt', name: 'live_migration_permit_post_copy', type: 'flag', default: false },
  { section: 'DEFAULT', name: 'default_schedule_zone', type: 'text', default: null },
  {
    section: 'scheduler',
    name: 'driver',
    type: 'text',
    default: 'filter_scheduler',
    oldName: 'scheduler_driver',
    oldUntil: XENA,
  },
  {
    section: 'filter_scheduler',
    name: 'available_filters',
    type: 'repeated',
    default: ['nova.scheduler.filters.all_filters'],
    oldName: 'scheduler_available_filters',
    oldUntil: XENA,
  },
  { section: 'metrics', name: 'weight_multiplier', type: 'real', default: 1 },
  { section: 'metrics', name: 'weight_setting', type: 'list', default: [] },
  { section: 'metrics', name: 'required', type: 'flag', default: true },
  { section: 'metrics', name: 'weight_of_unavailable', type: 'real', default: -10000 },
  { section: 'conductor', name: 'workers', type: 'integer', default: null },
];

const isRatio = ({ name }: Registered): boolean => RATIOS.some((ratio) => ratio === name);

/** In the order of an imported scenario's options, where an initial ratio takes the place of one that is unset. */
export const REGISTRY: readonly Registered[] = [
  ...MODELLED.filter(isRatio),
  ...INITIAL_RATIOS,
  ...MODELLED.filter((option) => !isRatio(option)),
  ...CPU_SETS,
  ...NOT_MODELLED,
];

export function registered(section: string, name: string): Registered | undefined {
  return REGISTRY.find((option) => option.section === section && option.name === name);
}

export const label = ({ section, name }: Pick<Registered, 'section' | 'name'>): string => `[${section}] ${name}`;
