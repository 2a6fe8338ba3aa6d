// The flavors, images and hints that a scenario's servers and steps really use.

import type { Flavor, SchedulerHints } from '../nova/views.ts';
import type { Sizing } from '../resources/demand.ts';
import type { Path } from './problems.ts';
import { isBoot, requestsOf, serverNames } from './requests.ts';
import type { Boot, Scenario } from './types.ts';

export interface Use extends Sizing {
  /** The server, or the name that a multi-create gives its servers. */
  readonly server: string;
  /** Of the resident or of the step. Bursts are written out by now, so it cannot lead into a step. */
  readonly path: Path;
  readonly hints: SchedulerHints;
  /** Only for a resident. */
  readonly host?: string;
  /** It names its host, so no filter sees it. */
  readonly isForced: boolean;
}

const NONE = {};

export function flavorsOf({ flavors }: Pick<Scenario, 'flavors'>): Map<string, Flavor> {
  return new Map(
    Object.entries(flavors).map(([name, flavor]) => [
      name,
      { name, ephemeral_gb: 0, swap: 0, extra_specs: {}, ...flavor },
    ]),
  );
}

/** Those with no extra spec, image property or hint are left out. */
export function usesOf(scenario: Scenario): Use[] {
  const flavors = flavorsOf(scenario);
  const withSpecs = new Set([...flavors.values()].filter(({ extra_specs }) => Object.keys(extra_specs).length > 0));
  const images = new Map<string, Boot['image_properties']>();
  const uses: Use[] = [];
  const add = (server: string, entry: Omit<Boot, 'boot'>, path: Path, host?: string): void => {
    const { image_properties = NONE, scheduler_hints: hints = NONE } = entry;
    const flavor = flavors.get(entry.flavor);
    if (!flavor || !(withSpecs.has(flavor) || entry.image_properties || entry.scheduler_hints)) return;
    const isForced = entry.availability_zone?.includes(':') === true;
    uses.push({ server, path, flavor, image_properties, hints, host, isForced, ...(entry.volume && { volume: true }) });
  };
  for (const [index, server] of scenario.servers.entries()) {
    add(server.name, server, ['servers', index], server.host);
    if (server.image_properties) images.set(server.name, server.image_properties);
  }
  for (const [index, step] of scenario.steps.entries()) {
    const requests = requestsOf(step);
    for (const boot of requests.filter(isBoot)) {
      add(boot.boot, boot, ['steps', index]);
      if (boot.image_properties) for (const name of serverNames(boot)) images.set(name, boot.image_properties);
    }
    for (const each of requests) {
      if (!('resize' in each)) continue;
      add(each.resize, { flavor: each.flavor, image_properties: images.get(each.resize) }, ['steps', index]);
    }
  }
  return uses;
}

/** Keeps what is worked out for a use from being worked out again for each of many like servers. */
export function perKindOfUse<Result>(work: (use: Use) => Result): (use: Use) => Result {
  const known = new Map<string, Result>();
  return (use) => {
    const key = JSON.stringify([
      use.flavor.name,
      use.image_properties,
      use.volume,
      use.isForced,
      use.host === undefined,
    ]);
    if (!known.has(key)) known.set(key, work(use));
    return known.get(key) as Result;
  };
}
