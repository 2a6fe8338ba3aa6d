// A server's request spec, by which its moves are scheduled. Its flavor, cells and devices are three fields, and a move
// that changes one does not always change the others.

import { Procedure } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import type { Requested } from '../../src/nova/topology.ts';
import type { Flavor } from '../../src/nova/views.ts';
import { RETURNED, type Result } from '../copies.ts';
import { bootOf, type CloudStore, DATABASE, type Deployment } from '../deployment.ts';

export const REQUESTED = new Table<Requested, Deployment>('request spec', (server, env) => ({
  flavor: bootOf(env, server).flavor,
}));

/** Whether a spec's cells or devices can matter apart from its flavor. */
export const hasLooseParts = (env: Deployment): boolean =>
  env.quirks.failed_resize_keeps_new_flavor && (env.hasCells || env.pciAliases.size > 0);

/** The spec with another flavor. The parts that are not `renewed` stay as they were. */
export function withFlavor(
  env: Deployment,
  spec: Requested | null,
  flavor: Flavor,
  renewed: readonly ('cells' | 'devices')[],
): Requested {
  if (!spec || !hasLooseParts(env)) return { flavor };
  const { cellsOf = spec.flavor, devicesOf = spec.flavor } = spec;
  const isLeft = (part: 'cells' | 'devices', of: Flavor): boolean => !renewed.includes(part) && of.name !== flavor.name;
  return {
    flavor,
    ...(env.hasCells && isLeft('cells', cellsOf) && { cellsOf }),
    ...(env.pciAliases.size > 0 && isLeft('devices', devicesOf) && { devicesOf }),
  };
}

/** The fields of a spec, from an order or a context that has them among others. */
export const requestedIn = ({ flavor, cellsOf, devicesOf }: Requested): Requested => ({
  flavor,
  ...(cellsOf && { cellsOf }),
  ...(devicesOf && { devicesOf }),
});

export const readSpec = new Procedure(
  'readSpec',
  DATABASE,
  (store: CloudStore, server: string): Result => ({ type: 'returned', spec: store.get(REQUESTED, server) }),
);

export const saveSpec = new Procedure(
  'saveSpec',
  DATABASE,
  (store: CloudStore, { server, spec }: { server: string; spec: Requested }): Result => {
    store.set(REQUESTED, server, spec);
    return RETURNED;
  },
);
