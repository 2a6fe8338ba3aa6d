// Whether Nova could have come to the state in which a scenario starts.

import { objectionToFlavor } from '../../actors/api/validation.ts';
import { allocationFor, initialClaims, sumOf } from '../../actors/claims.ts';
import type { Deployment } from '../../actors/deployment.ts';
import { devicesOf } from '../../actors/usage.ts';
import { quoted } from '../base/printable.ts';
import type { Host } from '../nova/topology.ts';
import { capacityOf, exceededClasses, fitsHost, NO_RESOURCES } from '../resources/capacity.ts';
import { lackingDevice } from '../resources/devices.ts';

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
