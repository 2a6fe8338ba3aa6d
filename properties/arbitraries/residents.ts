import fc from 'fast-check';
import { bootOf, hostOf } from '../../actors/deployment.ts';
import { compile } from '../../src/cloud/compile.ts';
import { fitsHost, NO_RESOURCES } from '../../src/resources/capacity.ts';
import { demandOf } from '../../src/resources/demand.ts';
import { lackingDevice } from '../../src/resources/devices.ts';
import { toScenario } from '../../src/scenario/load.ts';
import type { Scenario, ScenarioInput, ServerEntry } from '../../src/scenario/types.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { at, mostly, oneOrMore, position, withoutUndefined } from './draws.ts';
import { arbitrarySize, type Size, type SizedHost, SLOTS_TAKEN } from './fleet.ts';

export interface Resident {
  readonly flavor: Size;
  readonly host: number;
  readonly group: number | undefined;
}

type Rules = Pick<Scenario, 'groups' | 'config'>;

export function arbitraryResidents(most: number): fc.Arbitrary<readonly Resident[]> {
  const resident = fc.record({ flavor: arbitrarySize, host: position, group: mostly(undefined, 2, position) });
  return mostly([], 2, fc.array(resident, { maxLength: most, size: 'max' }));
}

/** Mostly members of one group on different hosts, since that is where moves can break a policy. */
export function arbitraryMovers(most: number): fc.Arbitrary<readonly Resident[]> {
  const mover = fc.record({ flavor: arbitrarySize, host: position, group: mostly(0, 3, fc.constant(undefined)) });
  return oneOrMore(mover, most).map((movers) => movers.map((each, index) => ({ ...each, host: each.host + index })));
}

function slotsOf(servers: readonly ServerEntry[]): number {
  return servers.reduce((sum, { flavor }) => sum + SLOTS_TAKEN[flavor as Size], 0);
}

/** Whether `servers`, of which the last is new and on `host`, keep within capacity, quota and group policy. */
function isLawful(servers: readonly ServerEntry[], host: SizedHost, { groups, config }: Rules): boolean {
  const { instances = Infinity, cores = Infinity, server_group_members = Infinity } = config.quota ?? {};
  const neighbours = servers.filter((server) => server.host === host.entry.name);
  if (slotsOf(neighbours) > host.slots || servers.length > instances || slotsOf(servers) > cores) return false;
  return Object.entries(groups).every(([name, { policy, max_server_per_host = 1 }]) => {
    const isMember = ({ group }: ServerEntry): boolean => group === name;
    if (servers.filter(isMember).length > server_group_members) return false;
    if (policy === 'anti-affinity') return neighbours.filter(isMember).length <= max_server_per_host;
    return policy !== 'affinity' || new Set(servers.filter(isMember).map((server) => server.host)).size <= 1;
  });
}

/** Where cells decide, only the model can say whether a host holds these servers, of which the last is new. */
export function fitsModel(cloud: ScenarioInput, servers: readonly ServerEntry[]): boolean {
  const empty = toScenario(cloud, 'arbitraryScenario').scenario;
  const { kernel, env } = compile({ ...empty, servers, faults: {} }, { properties: ['capacity', 'quota'] });
  const { name, host: hostName } = servers.at(-1) as ServerEntry;
  const [server, host] = [bootOf(env, name), hostOf(env, hostName)];
  const { resources, cells, devices } = demandOf(env.release, server);
  const isAtHome =
    (!cells || server.initial_cells) && fitsHost(host, NO_RESOURCES, resources) && !lackingDevice(host, devices);
  return Boolean(isAtHome) && play(kernel, new Follower(kernel, [])).findings.length === 0;
}

/** The servers that are there before the first step. One that would break an invariant is left out. */
export function settle(
  residents: readonly Resident[],
  hosts: readonly SizedHost[],
  rules: Rules,
  fits: (servers: readonly ServerEntry[]) => boolean = () => true,
): ServerEntry[] {
  const groupNames = Object.keys(rules.groups);
  const servers: ServerEntry[] = [];
  for (const resident of residents) {
    const host = at(hosts, resident.host);
    // No protocol can remove a deleted server's guest from a host that never comes back.
    if (host.entry.up === false) continue;
    const server = withoutUndefined({
      name: `old${servers.length + 1}`,
      flavor: resident.flavor,
      host: host.entry.name,
      group: resident.group === undefined ? undefined : at(groupNames, resident.group),
    });
    if (isLawful([...servers, server], host, rules) && fits([...servers, server])) servers.push(server);
  }
  return servers;
}
