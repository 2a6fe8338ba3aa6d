import { isDeepStrictEqual } from 'node:util';
import { quoted } from '../base/printable.ts';
import { setsMultiplier } from '../nova/aggregates.ts';
import { BROKEN_IMAGE_WEIGHER } from '../nova/classes.ts';
import type { Settings } from '../nova/options.ts';
import { isMoveQuirk } from '../nova/quirks.ts';
import { actsIn, groupActsIn, hasPlacement, isIn, lacksClass, releaseOf } from '../nova/releases.ts';
import type { Path } from './problems.ts';
import type { Warning } from './remarks.ts';
import { hasMoves } from './requests.ts';
import { resolveSettings } from './resolve.ts';
import type { Scenario } from './types.ts';

type Cloud = Omit<Scenario, 'steps'>;

const noEffect = (what: string, { release }: Cloud): string => `${what} has no effect in ${release} and is ignored.`;

function* valuesWithNoEffect(cloud: Cloud, path: Path, label: string, given: object, own: object): Generator<Warning> {
  const ownValues = new Map(Object.entries(own));
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined || actsIn(cloud.release, name) || isDeepStrictEqual(value, ownValues.get(name))) continue;
    yield [[...path, name], noEffect(label + name, cloud)];
  }
}

function* configWithNoEffect(cloud: Cloud): Generator<Warning> {
  const { defaults } = releaseOf(cloud.release);
  for (const [section, options] of Object.entries(cloud.config)) {
    yield* valuesWithNoEffect(
      cloud,
      ['config', section],
      `option ${section}.`,
      options,
      defaults[section as keyof Settings],
    );
  }
  for (const [option, kind] of [
    ['enabled_filters', 'filter'],
    ['weight_classes', 'weigher'],
  ] as const) {
    for (const name of cloud.config.filter_scheduler?.[option] ?? []) {
      if (!lacksClass(cloud.release, name)) continue;
      const advice = name === 'AvailabilityZoneFilter' ? ' Nova removed it in 2023.2: Placement selects the zone.' : '';
      yield [['config', 'filter_scheduler', option, name], noEffect(`${kind} ${name}`, cloud) + advice];
    }
  }
}

function* groupsWithNoEffect(cloud: Cloud): Generator<Warning> {
  const { has } = releaseOf(cloud.release);
  const filters = resolveSettings(cloud).filter_scheduler.enabled_filters;
  for (const [name, group] of Object.entries(cloud.groups)) {
    const path = ['groups', name];
    const what = `group ${quoted(name)}`;
    if (!groupActsIn(cloud.release, group, filters)) {
      const known = has.serverGroups
        ? 'no soft policy'
        : 'only anti-affinity, and only with GroupAntiAffinityFilter enabled';
      yield [path, `${noEffect(what, cloud)} It knows ${known}.`];
      continue;
    }
    if (!has.serverGroups) {
      yield [path, `${cloud.release} has no late check, so only the scheduler's filter keeps ${what} apart.`];
    }
    yield* valuesWithNoEffect(cloud, path, `${what}: `, group, { max_server_per_host: 1 });
  }
}

function* noEffectWithoutPlacement(cloud: Cloud): Generator<Warning> {
  // One warning for all hosts: counted entries are written out by now, so an index would point at the wrong line.
  if (cloud.hosts.some((host) => host.reserved_host_cpus)) {
    yield [['hosts'], noEffect("a host's reserved_host_cpus", cloud)];
  }
  if (cloud.hosts.some(({ leaked = {} }) => Object.values(leaked).some(Boolean))) {
    yield [['hosts'], noEffect("a host's leaked", cloud)];
  }
  if (cloud.latency.placement !== undefined) yield [['latency', 'placement'], noEffect('latency.placement', cloud)];
}

function* multipliersWithNoEffect(cloud: Cloud): Generator<Warning> {
  const { image_props_weight_multiplier: imageMultiplier } = resolveSettings(cloud).filter_scheduler;
  if (imageMultiplier !== 0 && isIn(cloud.release, BROKEN_IMAGE_WEIGHER)) {
    yield [
      ['config', 'filter_scheduler', 'image_props_weight_multiplier'],
      `ImagePropertiesWeigher cannot read a host's servers in ${cloud.release}. It is assumed to work as it does from 31.3.0 and 32.2.0.`,
    ];
  }
  for (const [name, { metadata = {} }] of Object.entries(cloud.aggregates)) {
    if (!releaseOf(cloud.release).has.aggregateMultipliers) {
      const what = `the weight multiplier of aggregate ${quoted(name)}`;
      if (setsMultiplier([{ name, metadata }])) yield [['aggregates', name, 'metadata'], noEffect(what, cloud)];
      continue;
    }
    for (const key of Object.keys(metadata).filter((each) => each.endsWith('_weight_multiplier'))) {
      const path = ['aggregates', name, 'metadata', key];
      const what = `${key} of aggregate ${quoted(name)}`;
      if (!actsIn(cloud.release, key)) yield [path, noEffect(what, cloud)];
      else if (key === 'image_props_weight_multiplier' && imageMultiplier === 0) {
        yield [path, `${what} has no effect while the option filter_scheduler.${key} is 0.`];
      }
    }
  }
}

function* noEffectWithoutMoves({ release, quirks, faults }: Cloud): Generator<Warning> {
  const cause = 'has no effect, since the scenario has no move.';
  const own = new Map(Object.entries(releaseOf(release).quirks));
  for (const [name, value] of Object.entries(quirks)) {
    if (value === undefined || !isMoveQuirk(name) || !actsIn(release, name) || value === own.get(name)) continue;
    yield [['quirks', name], `quirk ${name} ${cause}`];
  }
  if (faults.cleanup_failures) yield [['faults', 'cleanup_failures'], `faults.cleanup_failures ${cause}`];
}

/** A warning for everything that the scenario sets and its release or its steps cannot act on. */
export function settingsWithNoEffect(cloud: Scenario): Warning[] {
  return [
    ...valuesWithNoEffect(cloud, ['quirks'], 'quirk ', cloud.quirks, releaseOf(cloud.release).quirks),
    ...configWithNoEffect(cloud),
    ...groupsWithNoEffect(cloud),
    ...(hasPlacement(cloud.release) ? [] : noEffectWithoutPlacement(cloud)),
    ...multipliersWithNoEffect(cloud),
    ...(hasMoves(cloud) ? [] : noEffectWithoutMoves(cloud)),
  ];
}
