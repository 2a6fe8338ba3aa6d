import { type Claim, demandFor } from '../claims.ts';
import type { Deployment } from '../deployment.ts';

/** The exception with which the API refuses this flavor for this server, if it does. */
export function objectionToFlavor(env: Deployment, claim: Claim): string | undefined {
  const { error, devices = {} } = demandFor(env, claim);
  return (
    error ??
    (Object.keys(devices).every((alias) => env.pciAliases.has(alias)) ? undefined : 'PciRequestAliasNotDefined')
  );
}
