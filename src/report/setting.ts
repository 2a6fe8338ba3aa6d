import { listed } from '../base/words.ts';
import type { Topology } from '../nova/topology.ts';
import { demandOf } from '../resources/demand.ts';
import { capacityIn } from '../resources/limits.ts';
import { requestText } from '../scenario/requests.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import type { Phase, Scenario, ServerEntry } from '../scenario/types.ts';
import { hardwareSetting } from './hardware-setting.ts';
import { fitText } from './hardware-text.ts';

function stepText(step: Phase): string {
  if (!('parallel' in step)) {
    const isForced = 'boot' in step && step.availability_zone?.includes(':');
    return `${requestText(step)}${isForced ? ' (forced, so no filter runs)' : ''}`;
  }
  const members = listed(step.parallel.map(stepText));
  if (step.parallelism !== undefined) return `${members} (${step.parallelism} at a time)`;
  return `${members}${step.parallel.length > 1 ? ' at once' : ''}`;
}

/** How many servers a host has room for, where all are alike and it cannot hold them all. */
function tightFit({ release, hosts, flavors, servers }: Topology, name: string): string {
  const [flavor, another] = flavors.values();
  const host = hosts.get(name);
  if (!flavor || another || !host) return '';
  const capacity = capacityIn(release, host);
  const { resources, cells, devices } = demandOf(
    release,
    servers.values().next().value ?? { flavor, image_properties: {} },
  );
  // Placement's sums do not tell how many fit into the cells and pools.
  if (cells || devices) return '';
  const fits = Math.min(
    ...Object.entries(resources).map(([name, amount]) => (amount ? (capacity[name] ?? 0) / amount : Infinity)),
  );
  return fits < servers.size ? `room for ${Math.max(Math.floor(fits), 0)}` : '';
}

function residentText({ name, host, group }: ServerEntry, { servers }: Topology): string {
  const cells = servers.get(name)?.initial_cells;
  return `${name}${group ? ` in ${group}` : ''} already on ${host}${cells ? ` (${fitText(cells)})` : ''}`;
}

/** A scenario in one sentence. */
export function settingOf(scenario: Scenario): string {
  const { release, hosts, groups, servers, steps } = scenario;
  const topology = resolveTopology(scenario);
  const hasOneDiskKind = new Set([...topology.servers.values()].map(({ volume }) => volume)).size <= 1;
  const hostText = hosts.map(({ name, spawn = 'ok', up = true }) => {
    const defect = up ? { ok: '', fail: 'driver fails', fail_dirty: 'driver and cleanup fail' }[spawn] : 'down';
    const notes = [defect, hasOneDiskKind ? tightFit(topology, name) : ''].filter((note) => note !== '');
    return notes.length > 0 ? `${name} (${notes.join(', ')})` : name;
  });
  const parts = [
    `${release} with ${listed(hostText)}`,
    ...hardwareSetting(topology),
    listed(Object.entries(groups).map(([name, { policy }]) => `${policy} group ${name}`)),
    listed(servers.map((server) => residentText(server, topology))),
    steps.slice(0, 8).map(stepText).join(', then ') + (steps.length > 8 ? ', ...' : ''),
  ];
  return parts.filter((part) => part !== '').join('; ');
}
