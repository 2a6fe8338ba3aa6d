// The sentences about Placement's queries, and about what hosts and schedulers know of cells and devices.

import { type Deployment, hostOf } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import type { NodeSnapshot } from '../../actors/messages.ts';
import { asksTwice } from '../../actors/placement/candidates.ts';
import { conditionsOf } from '../../actors/placement/scope.ts';
import { counted, listed } from '../base/words.ts';
import type { RequestSpec } from '../nova/topology.ts';
import { demandOf } from '../resources/demand.ts';
import type { Sentence } from '../trace/trace.ts';
import type { Doer } from './doer.ts';
import { cpusText, fitText, kindsText, takenText } from './hardware-text.ts';
import { context, notable, routine } from './sentences.ts';

type Tellers = { readonly [F in CloudFact as F['type']]: (fact: F, env: Deployment, doer: Doer) => Sentence };

const MOST_HOSTS_SEEN = 2;

/** A fact does not say which of a server's flavors it is about, so a sentence must be true of each. */
function specsOf({ servers, resizes, flavors }: Deployment, name: string): RequestSpec[] {
  const boot = servers.get(name);
  const later = resizes.filter(({ server }) => server === name).flatMap(({ flavor }) => flavors.get(flavor) ?? []);
  return boot ? [boot, ...later.map((flavor) => ({ ...boot, flavor }))] : [];
}

function emptyAnswer(env: Deployment, server: string): Sentence {
  const specs = specsOf(env, server);
  const twice = specs.filter((spec) => asksTwice(env, spec)).length;
  const next = twice === specs.length ? ', so the scheduler asks again' : '';
  if (twice > 0) return context(`Placement's first answer for ${server} has no host${next}`);
  const isChoosy = specs.some((spec) => conditionsOf(env, { ...spec, availability_zone: undefined }).length > 0);
  return notable(`Placement has no ${isChoosy ? 'suitable ' : ''}host with room for ${server}`);
}

function needsHardware(env: Deployment, server: string): boolean {
  return specsOf(env, server).some((spec) => {
    const { cells, devices } = demandOf(env.release, spec);
    return cells ?? devices;
  });
}

function seenText(nodes: readonly NodeSnapshot[]): string {
  const busy = nodes.flatMap(({ host, usage }) => (takenText(usage) ? `${takenText(usage)} taken on ${host}` : []));
  const idle = nodes.filter(({ usage }) => takenText(usage) === '');
  const free = `the ${kindsText(idle.map(({ usage }) => usage))} of ${listed(idle.map(({ host }) => host))} all free`;
  const more = busy.length - MOST_HOSTS_SEEN;
  return [
    ...busy.slice(0, MOST_HOSTS_SEEN),
    ...(more > 0 ? [`some taken on ${counted(more, 'more host')}`] : []),
    ...(idle.length > 0 ? [free] : []),
  ].join(', and ');
}

/** Without Placement, nothing else tells a scheduler how full a host is. */
const loadText = (nodes: readonly NodeSnapshot[]): string =>
  listed(nodes.map(({ host, usage }) => `${host} reports ${counted(usage.num_instances, 'server')}`));

export const RESOURCE_TELLERS = {
  candidatesListed: ({ server, hosts }, env) =>
    hosts.length > 0 ? routine(`Placement offers ${listed(hosts)} for ${server}`) : emptyAnswer(env, server),
  fallbackListed: ({ server, hosts }) =>
    (hosts.length > 0 ? context : routine)(
      `a second query for ${server}, for VCPU in place of PCPU, adds ${listed(hosts) || 'no host'}`,
    ),
  candidatesDrawn: ({ server, hosts }) => context(`of those for ${server}, Placement draws ${listed(hosts)} at random`),
  queryFailed: ({ server, cause }) => notable(`the query for ${server} fails, because ${cause}`),
  bootCutDown: ({ servers, dropped }) =>
    notable(`quota has room only for ${listed(servers)}, so the API leaves out ${listed(dropped)}`),
  nodesRead({ server, nodes }, env) {
    const text = `the scheduler reads the hosts' usage for ${server}`;
    const equipped = nodes.filter(({ usage }) => usage.numa_used ?? usage.pci_used);
    return equipped.length > 0 && needsHardware(env, server)
      ? context(`${text}, and sees ${seenText(equipped)}`)
      : routine(env.hasPlacement ? text : `${text}: ${loadText(nodes)}`);
  },
  nodeWritten({ host, usage }, _, { verb }) {
    const text = `${host} publishes its usage: ${counted(usage.num_instances, 'server')}, failed_builds ${usage.failed_builds}`;
    const kinds = kindsText([usage]);
    if (kinds === '') return routine(text);
    const taken = takenText(usage);
    // What an audit makes of the cells replaces all that the host knew.
    return (verb === 'audit' ? context : routine)(`${text}, ${taken ? `${taken} taken` : `${kinds} all free`}`);
  },
  cellsClaimed: ({ server, host, cells }) =>
    notable(
      cells
        ? `${host} fits ${server} into ${fitText(cells)}`
        : `${host} has no cells, and takes ${server} without its topology`,
    ),
  claimRefused({ server, host, device }, env) {
    const noRoom = hostOf(env, host).numa ? `its cells have no room for ${server}` : 'it has no cells';
    return notable(
      `${host} refuses to claim ${server}: ${device === null ? noRoom : `it has too few ${device} devices left`}`,
    );
  },
  pinningFailed: ({ server, host, error, pins, inAudit }) =>
    notable(
      `${host}'s ${inAudit ? 'audit' : 'tracker'} crashes with ${error} as it ${error.includes('Unpin') ? 'frees' : 'pins'} ${cpusText(pins)} for ${server}`,
    ),
} satisfies Partial<Tellers>;
