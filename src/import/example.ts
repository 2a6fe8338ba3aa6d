// The boots that an imported scenario suggests.

import { groupBy } from '../base/lists.ts';
import { releaseOf } from '../nova/releases.ts';
import type { Host, Topology } from '../nova/topology.ts';
import type { Resources } from '../nova/views.ts';
import { addResources, fitsHost } from '../resources/capacity.ts';
import { usageOfGuests, withGuest } from '../resources/cells.ts';
import { type Demand, demandOf } from '../resources/demand.ts';
import { fitCells, fitRules } from '../resources/fit.ts';
import { toScenario } from '../scenario/load.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import type { ScenarioInput } from '../scenario/types.ts';

const BURST = 3;
const NO_PROPERTIES = {};

/** Counts how many servers of a demand the hosts could take, up to a burst. It runs no filter. */
function roomCounter(topology: Topology): (demand: Demand) => number {
  const residents = groupBy(topology.servers.values(), ({ initial_host }) => initial_host ?? '');
  const rules = fitRules(topology);
  const roomOn = (host: Host, { resources, cells, required, forbidden }: Demand): number => {
    const { traits = [], numa = [] } = host;
    if (!required.every((name) => traits.includes(name)) || forbidden.some((name) => traits.includes(name))) return 0;
    const here = residents.get(host.name) ?? [];
    let used: Resources = here.reduce(
      (sum, each) => addResources(sum, demandOf(topology.release, each).resources),
      host.leaked,
    );
    let inCells = usageOfGuests(
      numa,
      here.map(({ initial_cells }) => ({ cells: initial_cells })),
    );
    for (let count = 0; count < BURST; count++) {
      const found = cells && fitCells(numa, inCells, cells, host, rules);
      if (!fitsHost(host, used, resources) || (cells && !found)) return count;
      [used, inCells] = [addResources(used, resources), withGuest(inCells, found, 1)];
    }
    return BURST;
  };
  return (demand) => {
    let room = 0;
    for (const host of demand.error || demand.devices ? [] : topology.hosts.values()) {
      if (host.up && !host.disabled) room += roomOn(host, demand);
      if (room >= BURST) return BURST;
    }
    return room;
  };
}

/** A project that may boot, where only those may that an aggregate names. */
function projectOf({ settings: { scheduler }, aggregates }: Topology): string | undefined {
  if (!scheduler.limit_tenants_to_placement_aggregate || !scheduler.placement_aggregate_required_for_tenants)
    return undefined;
  const entries = [...aggregates.values()].flatMap(({ metadata, hosts }) =>
    hosts.length > 0 ? Object.entries(metadata) : [],
  );
  return entries.find(([key]) => key.startsWith('filter_tenant_id'))?.[1];
}

/** Three boots of the smallest and plainest flavor for which there is room, on volumes if most servers are. */
export function exampleBurst(scenario: ScenarioInput): object {
  const topology = resolveTopology(toScenario(scenario, 'the imported scenario', { awaitsPlugins: true }).scenario);
  const { release, servers } = topology;
  const onVolumes = [...servers.values()].filter(({ volume }) => volume).length > servers.size / 2;
  const ways = releaseOf(release).has.resources ? [onVolumes, !onVolumes] : [false];
  const specs = ({ extra_specs }: { extra_specs: object }): number => Object.keys(extra_specs).length;
  const choices = [...topology.flavors.values()]
    .sort((one, other) => specs(one) - specs(other) || one.memory_mb - other.memory_mb)
    .flatMap((flavor) =>
      ways.map((volume) => ({ flavor, image_properties: NO_PROPERTIES, ...(volume && { volume }) })),
    );
  const roomFor = roomCounter(topology);
  const { flavor, volume } = choices.find((choice) => roomFor(demandOf(release, choice)) === BURST) ?? choices[0] ?? {};

  const taken = new Set([...servers.keys()].map((name) => name.replace(/-\d+$/, '')));
  let boot = 'example';
  for (let suffix = 2; taken.has(boot); suffix++) boot = `example${suffix}`;
  return { boot, flavor: flavor?.name, volume, project_id: projectOf(topology), burst: BURST };
}
