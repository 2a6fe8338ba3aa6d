import { idleCells } from '../../resources/cells.ts';
import { lackingDevice } from '../../resources/devices.ts';
import { fitCells } from '../../resources/fit.ts';
import type { Filter } from './filter.ts';

export const NUMATopologyFilter: Filter = {
  oncePerRequest: false,
  prepare: ({ numa: wanted, pci_devices }, { fitRules }) =>
    wanted &&
    ((host) =>
      host.numa !== undefined &&
      fitCells(host.numa, host.numa_used ?? idleCells(host.numa), wanted, host, fitRules) !== undefined &&
      lackingDevice(host, pci_devices) === undefined),
};

export const PciPassthroughFilter: Filter = {
  oncePerRequest: false,
  prepare: ({ pci_devices }) => pci_devices && ((host) => lackingDevice(host, pci_devices) === undefined),
};
