// What cells, further classes, traits, devices and volumes add to a test's cloud and its boots.

import { isDeepStrictEqual } from 'node:util';
import { objectionToFlavor } from '../../actors/api/validation.ts';
import { allocationFor, demandFor } from '../../actors/claims.ts';
import type { Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { faultOfQuery, hostsInScope } from '../../actors/placement/scope.ts';
import { DROP_CANDIDATE, KEEP_CANDIDATE } from '../../actors/scheduler/drawing.ts';
import type { Model } from '../cloud/compile.ts';
import type { BootSpec, Host } from '../nova/topology.ts';
import type { Amounts, Flavor } from '../nova/views.ts';
import { furtherTotals } from '../resources/capacity.ts';
import { isBoot, requestsOf } from '../scenario/requests.ts';
import type { Entry } from '../search/record.ts';
import { type Code, call, type Keywords, unlessEmpty } from './python.ts';

/** An extra spec or an image property that asks for resources, and not for a kind of hypervisor. */
export const isResourceKey = (key: string): boolean =>
  /^((resources|trait)[\w-]*:|pci_passthrough:|hw[:_](cpu_policy|numa_|mem_page_size))/.test(key);

/** Placement lists no class of which nothing is held. */
export const amountsIn = (resources: Amounts): Amounts =>
  Object.fromEntries(Object.entries(resources).filter(([, amount]) => amount > 0));

/** The flavors that a server has at some time. */
export const flavorsIn = ({
  servers,
  resizes,
  flavors,
}: Pick<Deployment, 'servers' | 'resizes' | 'flavors'>): Flavor[] => [
  ...new Set([
    ...[...servers.values()].map(({ flavor }) => flavor),
    ...resizes.flatMap(({ flavor }) => flavors.get(flavor) ?? []),
  ]),
];

/** Whether the size of a flavor may not say what its server holds in Placement. */
export function asksBeyondSize(env: Deployment): boolean {
  const servers = [...env.servers.values()];
  const keys = [...flavorsIn(env).map((each) => each.extra_specs), ...servers.map((each) => each.image_properties)];
  return servers.some(({ volume }) => volume) || keys.flatMap(Object.keys).some(isResourceKey);
}

/** The further keywords of `add_host`. */
export function hardwareOf(host: Host): Keywords {
  const { vcpus, numa, traits = [], pci_devices = {} } = host;
  const totals = furtherTotals(host);
  return {
    numa_topology:
      numa &&
      call(
        'self.numa_cells',
        numa.map((cell) => ({ ...cell })),
      ),
    // Placement takes no inventory of 0, which the stock driver would report.
    inventory: vcpus === 0 ? totals : unlessEmpty(totals),
    traits: unlessEmpty(traits),
    pci_passthrough_devices: unlessEmpty(pci_devices) && call('self.pci_pools', [pci_devices]),
  };
}

/** What must be there before the first host starts. */
export function resourceSetUp({ env, scenario }: Model): Code[] {
  const hasDevices =
    [...env.hosts.values()].some(({ pci_devices = {} }) => unlessEmpty(pci_devices)) ||
    flavorsIn(env).some(({ extra_specs }) => 'pci_passthrough:alias' in extra_specs);
  const mayBeOne = scenario.steps
    .flatMap(requestsOf)
    .filter(isBoot)
    .flatMap(({ boot, count = 1, min_count }) => (count > 1 && min_count === 1 ? boot : []));
  const isCut = env.flow.cappedCandidates && env.settings.scheduler.max_placement_results < env.hosts.size;
  return [
    ...(hasDevices && env.pciAliases.size > 0 ? [call('self.add_aliases', [...env.pciAliases])] : []),
    ...([...env.servers.values()].some(({ volume }) => volume) ? [call('self.allow_volumes')] : []),
    ...(mayBeOne.length > 0 ? [call('self.keep_numbers', mayBeOne)] : []),
    ...(isCut ? [call('self.order_candidates')] : []),
  ];
}

/** What a resident holds, as a query, if a boot that is forced to its host would get something else or nothing. */
function holdingOf(env: Deployment, spec: BootSpec, host: string): string | undefined {
  const claim = { server: spec.name, flavor: spec.flavor, cells: spec.initial_cells };
  const held = amountsIn(allocationFor(env, host, claim).resources);
  const isOffered = !faultOfQuery(env, spec) && [...hostsInScope(env, { ...spec, forced_host: host })].length > 0;
  if (isOffered && isDeepStrictEqual(held, amountsIn(demandFor(env, claim).resources))) return undefined;
  return Object.entries(held)
    .map((entry) => entry.join(':'))
    .join(',');
}

/** The helper that boots a server, and what it takes besides the keywords of `boot`. */
export function bootHelper(env: Deployment, spec: BootSpec): readonly [string, Keywords] {
  const { name: server, flavor, initial_host: host, initial_cells } = spec;
  if (host === undefined) return [objectionToFlavor(env, { server, flavor }) ? 'self.boot_invalid' : 'self.boot', {}];
  const holding = holdingOf(env, spec, host);
  const cells = initial_cells?.map(({ cell, page_kb, pins }) => ({
    id: cell,
    ...(page_kb !== null && { pagesize: page_kb }),
    ...(pins.length > 0 && { pins }),
  }));
  return cells || holding ? ['self.boot_resident', { cells, holding }] : ['self.boot', {}];
}

export const isDraw = (what: string): boolean => what === KEEP_CANDIDATE || what === DROP_CANDIDATE;

/** The samples that Placement draws in these steps. A sample's picks all keep a host, or all drop one. */
export function drawsIn(steps: readonly Pick<Entry, 'choice' | 'step'>[]): Code[] {
  const draws: { readonly what: string; readonly hosts: string[] }[] = [];
  const open = new Map<string, string[]>();
  for (const { choice, step } of steps) {
    const { kind, what, thread, option = '' } = choice;
    if (factsOf(step).some(({ type }) => type === 'candidatesListed' || type === 'fallbackListed')) open.delete(thread);
    if (kind !== 'pick' || !isDraw(what)) continue;
    const hosts = open.get(thread) ?? [];
    if (hosts.push(option) === 1) draws.push({ what, hosts });
    open.set(thread, hosts);
  }
  return draws.map(({ what, hosts }) => call('self.draw', [], { [what === KEEP_CANDIDATE ? 'keep' : 'drop']: hosts }));
}
