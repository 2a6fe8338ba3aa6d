import { overriddenOption } from '../../nova/aggregates.ts';
import { parseInteger } from '../../nova/numbers.ts';
import type { HostView } from '../../nova/views.ts';
import type { Filter } from './filter.ts';

type Counter = 'num_instances' | 'num_io_ops';
type Limit = 'max_instances_per_host' | 'max_io_ops_per_host';

function isInService(host: HostView): boolean {
  return host.up && !host.disabled;
}

function limitFilter(counter: Counter, limit: Limit): Filter {
  return {
    oncePerRequest: false,
    prepare(_request, { settings }) {
      return (host) => host[counter] < settings[limit];
    },
  };
}

function aggregateLimitFilter(counter: Counter, limit: Limit): Filter {
  return {
    oncePerRequest: false,
    prepare(_request, { settings }) {
      return (host) => host[counter] < overriddenOption(host.aggregates, limit, settings[limit], parseInteger);
    },
  };
}

export const AllHostsFilter: Filter = { oncePerRequest: true, prepare: () => undefined };
export const ComputeFilter: Filter = { oncePerRequest: true, prepare: () => isInService };
export const NumInstancesFilter = limitFilter('num_instances', 'max_instances_per_host');
export const IoOpsFilter = limitFilter('num_io_ops', 'max_io_ops_per_host');
export const AggregateNumInstancesFilter = aggregateLimitFilter('num_instances', 'max_instances_per_host');
export const AggregateIoOpsFilter = aggregateLimitFilter('num_io_ops', 'max_io_ops_per_host');
