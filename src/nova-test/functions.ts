// The functions of Nova's at which a test can hold a thread.
//
// Every one is public, and runs outside any transaction, since Nova's fixtures give all threads one connection to each
// database. They also give them one lock for the cells, which a thread keeps while it is within `target_cell`.

export interface NovaFunction {
  /** The class or module that has it, as the test names it. */
  readonly owner: string;
  readonly name: string;
  /** The line that imports its owner. */
  readonly imported?: string;
  /** None of its arguments says which server it is called for. */
  readonly isAnonymous?: true;
  /** For a save, what it changes. */
  readonly fields?: Fields;
}

const within =
  (owner: string, imported?: string) =>
  (name: string): NovaFunction => ({ owner, name, imported });

export const object = (owner: string, name: string): NovaFunction =>
  within(`objects.${owner}`, 'from nova import objects')(name);
export const api = within('compute_api.API', 'from nova.compute import api as compute_api');
export const computeUtils = within('compute_utils', 'from nova.compute import utils as compute_utils');
export const compute = within('compute_manager.ComputeManager', 'from nova.compute import manager as compute_manager');
export const computeClient = within('compute_rpcapi.ComputeAPI', 'from nova.compute import rpcapi as compute_rpcapi');
export const tracker = within('resource_tracker.ResourceTracker', 'from nova.compute import resource_tracker');
export const conductor = within(
  'conductor_manager.ComputeTaskManager',
  'from nova.conductor import manager as conductor_manager',
);
export const scheduler = within(
  'scheduler_manager.SchedulerManager',
  'from nova.scheduler import manager as scheduler_manager',
);
export const schedulerUtils = within('scheduler_utils', 'from nova.scheduler import utils as scheduler_utils');
export const hostManager = within('host_manager.HostManager', 'from nova.scheduler import host_manager');
const query = within('query.SchedulerQueryClient', 'from nova.scheduler.client import query');
export const report = within('report.SchedulerReportClient', 'from nova.scheduler.client import report');

export const driver = within('Hypervisor');

export const SELECT = query('select_destinations');
export const CLAIM = tracker('instance_claim');
export const ALLOCATE = schedulerUtils('claim_resources');
export const FREE = report('delete_allocation_for_instance');

export const anonymous = (called: NovaFunction): NovaFunction => ({ ...called, isAnonymous: true });

type Fields = Readonly<Record<string, string | null>>;

export const saveOf = (owner: 'Instance' | 'Migration', fields: Fields): NovaFunction => ({
  ...object(owner, 'save'),
  fields,
});

/** Whether a hold on the one would count a call of the other. */
export function counts(held: NovaFunction, called: NovaFunction): boolean {
  const isChanged = ([name, value]: [string, string | null]): boolean => called.fields?.[name] === value;
  return held.owner === called.owner && held.name === called.name && Object.entries(held.fields ?? {}).every(isChanged);
}

export interface Gate {
  readonly function: NovaFunction;
  /** `unheld` marks a call that only counts among the function's calls. */
  readonly side: 'before' | 'after' | 'unheld';
  /** The gate of the reply to this call. */
  readonly next?: Gate;
  /** A thread that is held here keeps all others from any cell but cell0. */
  readonly isInCell0?: true;
}

export const before = (called: NovaFunction): Gate => ({ function: called, side: 'before' });
export const after = (called: NovaFunction): Gate => ({ function: called, side: 'after' });
export const unheld = (called: NovaFunction): Gate => ({ function: called, side: 'unheld' });

/** For a call of the model that is the whole of the function. */
export const around = (called: NovaFunction): Gate => ({ ...before(called), next: after(called) });
