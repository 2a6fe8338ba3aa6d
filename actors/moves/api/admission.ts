// What the API asks of each kind of move before it accepts it, and what it then saves.

import type { Flavor } from '../../../src/nova/views.ts';
import { objectionToFlavor } from '../../api/validation.ts';
import type { Copy, MoveRequest, MoveVerb } from '../../copies.ts';
import { bootOf, type Deployment } from '../../deployment.ts';
import type { Task, VmState } from '../../vm-states.ts';

interface Admission {
  readonly states: readonly VmState[];
  readonly task: Task;
}

export const ADMISSIONS: Readonly<Record<MoveVerb, Admission>> = {
  resize: { states: ['active'], task: 'resize_prep' },
  migrate: { states: ['active'], task: 'resize_prep' },
  confirm: { states: ['resized'], task: 'resize_confirming' },
  revert: { states: ['resized'], task: 'resize_reverting' },
  live_migrate: { states: ['active'], task: 'migrating' },
  evacuate: { states: ['active', 'error'], task: 'rebuilding' },
  shelve: { states: ['active'], task: 'shelving' },
  unshelve: { states: ['shelved', 'shelved_offloaded'], task: 'unshelving' },
};

/** The tasks under which a request is accepted, or `undefined` for any. Its save is guarded by the same. */
export function tasksAllowed({ quirks }: Deployment, verb: MoveVerb): readonly Task[] | undefined {
  return verb === 'evacuate' && quirks.evacuation_overwrites_task ? undefined : [null];
}

export function objectionTo(env: Deployment, { verb, flavor, host }: MoveRequest, copy: Copy): string | undefined {
  const isAllowed =
    ADMISSIONS[verb].states.includes(copy.state) && (tasksAllowed(env, verb)?.includes(copy.task) ?? true);
  if (!isAllowed) return 'InstanceInvalidState';
  if (copy.host === null && ['resize', 'migrate', 'evacuate'].includes(verb)) return 'InstanceNotReady';
  if (host === copy.host && verb !== 'live_migrate') return 'CannotMigrateToSameHost';
  if (flavor === undefined) return undefined;
  if (flavor === copy.flavor.name) return 'CannotResizeToSameFlavor';
  const wanted = env.flavors.get(flavor) as Flavor;
  const objection = objectionToFlavor(env, { server: copy.server, flavor: wanted });
  if (objection || bootOf(env, copy.server).volume) return objection;
  const { root_gb } = wanted;
  if (root_gb === 0) return copy.flavor.root_gb > 0 ? 'CannotResizeDisk' : undefined;
  // A boot records its flavor's disk as the least that the image needs.
  return root_gb < bootOf(env, copy.server).flavor.root_gb ? 'FlavorDiskSmallerThanMinDisk' : undefined;
}
