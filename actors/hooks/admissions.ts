// The claims that a plugin has admitted, so that each is withdrawn exactly once.

import { Table } from '../../src/kernel/roles.ts';
import type { RequestView } from '../../src/nova/views.ts';
import type { CloudStore, Deployment } from '../deployment.ts';

export interface Admission extends Pick<RequestView, 'flavor' | 'move'> {
  readonly host: string;
  /** The consumer that holds it in Placement, once it has been granted. A move hands it to its migration. */
  readonly holder: string | null;
  readonly hasArrived: boolean;
}

/** By server. They are kept only if a plugin has `withdraw`. */
export const ADMISSIONS = new Table<readonly Admission[], Deployment>('admissions of', () => []);

export function recordAdmission(store: CloudStore, host: string, { server = '', flavor, move }: RequestView): void {
  store.set(ADMISSIONS, server, [
    ...store.get(ADMISSIONS, server),
    { host, flavor, move, holder: null, hasArrived: false },
  ]);
}
