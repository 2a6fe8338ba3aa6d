// What a test cannot express.

import { isDeepStrictEqual } from 'node:util';
import { objectionToFlavor } from '../../actors/api/validation.ts';
import { allocationFor, initialClaims, sumOf } from '../../actors/claims.ts';
import { bootOf, type Deployment } from '../../actors/deployment.ts';
import { flowOf } from '../../actors/flows.ts';
import { devicesOf } from '../../actors/usage.ts';
import { quoted } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import type { Choice } from '../kernel/choice.ts';
import { hasPlacement, releaseOf } from '../nova/releases.ts';
import type { Host, Topology } from '../nova/topology.ts';
import type { Flavor } from '../nova/views.ts';
import { capacityOf, exceededClasses, fitsHost, NO_RESOURCES } from '../resources/capacity.ts';
import { demandOf } from '../resources/demand.ts';
import { lackingDevice } from '../resources/devices.ts';
import { hasMoves, isDrain, namesOf, requestsOf, verbOf } from '../scenario/requests.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import { SERVICES } from '../scenario/verbs.ts';
import type { Trace } from '../trace/trace.ts';
import { canRequest, RESERVES } from './set-up.ts';

const MOST = { step: 1_500, host: 30, server: 30 };
/** Nova takes printable characters of the Basic Multilingual Plane, with no space at either end. */
const REFUSED_NAME = /^\s|\s$|[\p{C}\u{10000}-\u{10ffff}]/u;
const FAULTS = ['spawn_failures', 'cleanup_failures', 'audits', 'restarts'];

function inSize({ choices }: Trace, { hosts, servers }: Topology): string | undefined {
  const sizes = { step: choices.length, host: hosts.size, server: servers.size };
  const noun = (['step', 'host', 'server'] as const).find((each) => sizes[each] > MOST[each]);
  if (!noun) return undefined;
  return `it has ${counted(sizes[noun], noun)}, and a test takes up to ${counted(MOST[noun], noun)}. "check" saves a shrunk trace`;
}

function inCloud({ hosts, servers, hasMoves }: Topology): string | undefined {
  const [first] = hosts.values();
  for (const host of hosts.values()) {
    if (!host.up && !hasMoves) return `host ${quoted(host.name)} is down, which a test allows only where servers move`;
    const reserve = RESERVES.find((name) => host[name] !== first?.[name]);
    if (reserve) return `its hosts differ in ${reserve}, and a test's hosts share one value`;
  }
  const refused = [...servers.keys()].find((name) => REFUSED_NAME.test(name));
  if (refused) return `Nova's API refuses ${quoted(refused)} as the name of a server`;
  const project = [...servers.values()].find(({ project_id }) => /[^!-~]/.test(project_id))?.project_id;
  return project && `the project ${quoted(project)} goes in an HTTP header, so it must be one ASCII word`;
}

/** The test runs on a Nova that honours what an earlier release ignored. */
function inRequests(topology: Topology): string | undefined {
  const { release, servers, flavors, resizes } = topology;
  if (releaseOf(release).has.resources) return undefined;
  const resized = resizes.map(({ server, flavor }) => ({
    ...bootOf(topology, server),
    flavor: flavors.get(flavor) as Flavor,
  }));
  const asking = [...servers.values(), ...resized].find(
    (spec) => !isDeepStrictEqual(demandOf(release, spec), demandOf('zed', spec)),
  );
  return (
    asking &&
    `its release, ${release}, ignores the resources that the flavor or the image of ${quoted(asking.name)} asks for. Search again with "--release zed"`
  );
}

function inChoice({ kind, what, option, fault }: Choice, { scenario }: Trace): string | undefined {
  if (fault && !FAULTS.includes(fault)) return `a test cannot inject a fault of the kind ${quoted(fault)}`;
  const label = kind === 'fault' ? option : kind === 'request' ? what : undefined;
  const restarted = /^restart (.*)/.exec(label ?? '')?.[1];
  if (restarted && !SERVICES.includes(restarted) && !hasMoves(scenario))
    return `a test cannot restart the host ${quoted(restarted)} where no server moves`;
  const entry = scenario.steps.flatMap(requestsOf).find((each) => namesOf(each).label === label);
  return entry && !isDrain(entry) && !canRequest(verbOf(entry))
    ? `a test has no step ${quoted(verbOf(entry))}`
    : undefined;
}

/** As a clause, or `undefined` if nothing is known to stand in the way. */
export function whyNoTest(trace: Trace): string | undefined {
  const { scenario, plugins, choices } = trace;
  const { release } = scenario;
  if (plugins || scenario.plugins.length > 0) return 'it was made with plugins, which Nova cannot load';
  if (!hasPlacement(release) || !flowOf(release).alternates) {
    const lacking = hasPlacement(release) ? 'alternate hosts' : 'Placement';
    return `its release, ${release}, has no ${lacking}. Search again with "--release zed"`;
  }
  const topology = resolveTopology(scenario);
  return (
    inSize(trace, topology) ??
    inCloud(topology) ??
    inRequests(topology) ??
    choices.map((choice) => inChoice(choice, trace)).find((cause) => cause !== undefined)
  );
}

function inResidents(env: Deployment, host: Host): string | undefined {
  const name = quoted(host.name);
  const claims = initialClaims(env, host.name);
  for (const claim of claims) {
    const [server, objection] = [quoted(claim.server), objectionToFlavor(env, claim)];
    const { resources } = allocationFor(env, host.name, claim);
    if (objection) return `a test must boot ${server}, whose flavor Nova's API refuses with ${objection}`;
    if (!fitsHost(host, NO_RESOURCES, resources) || !Object.values(resources).some(Boolean))
      return `a test must boot ${server}, and Placement would not grant what it holds of ${name}`;
  }
  const held = claims.map((claim) => allocationFor(env, host.name, claim));
  const [over] = exceededClasses(sumOf(held, host.leaked), capacityOf(host));
  if (over) return `host ${name} starts with more ${over} in use than Placement would grant a test`;
  const alias = lackingDevice(host, devicesOf(env, claims));
  return alias && `the servers that start on ${name} take more ${quoted(alias)} devices than it has`;
}

/** A test boots the servers that a cloud starts with, so they must be ones that Nova can boot. */
export function whyNoStart(env: Deployment): string | undefined {
  return [...env.hosts.values()].map((host) => inResidents(env, host)).find((cause) => cause !== undefined);
}
