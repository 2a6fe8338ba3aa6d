import type { RequestSpec } from '../../src/nova/topology.ts';
import type { GuestCell, HostUsage } from '../../src/nova/views.ts';
import { withGuest } from '../../src/resources/cells.ts';
import { scheduledHardware } from '../../src/resources/demand.ts';
import { sumOfAmounts } from '../../src/resources/devices.ts';
import { fitCells } from '../../src/resources/fit.ts';
import { consume } from '../../src/resources/usage.ts';
import { type Deployment, hostOf } from '../deployment.ts';

interface Consumed {
  readonly usage: HostUsage;
  /** Nova keeps the result of this fit as the request for the next server of a multi-create. */
  readonly cells?: readonly GuestCell[];
}

/** What a selection assumes of a host once it has chosen it. A volume's root disk counts here, though nowhere else. */
export function consumeOn(env: Deployment, name: string, spec: RequestSpec, { usage, cells }: Consumed): Consumed {
  const host = hostOf(env, name);
  const { devices, cells: requested } = scheduledHardware(env.release, spec);
  const { numa_used, pci_used } = usage;
  const wanted = cells ?? requested;
  const fitted = wanted && host.numa && numa_used && fitCells(host.numa, numa_used, wanted, host, env.fitRules);
  return {
    usage: {
      ...consume(usage, spec.flavor),
      ...(numa_used && { numa_used: withGuest(numa_used, fitted, 1) }),
      ...(pci_used && { pci_used: sumOfAmounts([pci_used, devices]) }),
    },
    cells: (env.quirks.page_size_settles_early && fitted) || cells,
  };
}
