// The Python that only a test with cells, further classes, traits, devices or volumes can need.

import type { Part } from './prelude.ts';

/** Further methods of the class `Hypervisor`. */
export const RESOURCE_CLASSES: readonly Part[] = [
  {
    usedAs: /\b(inventory=\{|traits=\[)/,
    code: `
    def update_provider_tree(self, tree, nodename, allocations=None):
        super().update_provider_tree(tree, nodename, allocations)
        inventory = {name: stock for name, stock
                     in tree.data(nodename).inventory.items()
                     if stock['total']}
        for name, total in self.status.get('inventory', {}).items():
            inventory[name] = dict(total=total, max_unit=total)
        tree.update_inventory(nodename, inventory)
        tree.add_traits(nodename, *self.status.get('traits', []))`,
  },
  {
    usedAs: /[':]COMPUTE_/,
    code: `
    def capabilities_as_traits(self):
        """A host has only the traits that it was given."""
        return {}`,
  },
  {
    usedAs: /self\.migrate_live_at_once\(.*self\.numa_cells\(/s,
    code: `
    def check_can_live_migrate_destination(self, ctxt, instance, *args):
        """Nova claims a guest's cells only if both drivers can move them."""
        data = super().check_can_live_migrate_destination(
            ctxt, instance, *args)
        if instance.numa_topology:
            data.dst_supports_numa_live_migration = True
        return data

    def check_can_live_migrate_source(self, ctxt, instance, data, *args):
        if instance.numa_topology:
            data.src_supports_numa_live_migration = True
        return data

    def post_claim_migrate_data(self, ctxt, instance, data, claim):
        claimed = vars(self).setdefault('claimed', {})
        claimed[instance.uuid] = claim.claimed_numa_topology
        return data`,
  },
];

/** Those that set a cloud up, and those that make requests of it. */
export const RESOURCE_METHODS: readonly Part[] = [
  {
    usedAs: 'self.numa_cells(',
    code: `
    def numa_cells(self, *cells):
        """What libvirt reports, with a socket a cell and no hyperthreads."""
        made, end = [], 0
        for index, cell in enumerate(cells):
            start, middle = end, end + cell['dedicated']
            end = middle + cell['shared']
            pages = {2048: cell.get('pages_2m', 0),
                     1048576: cell.get('pages_1g', 0)}
            huge_kb = sum(size * count for size, count in pages.items())
            pages = {4: (cell['memory_mb'] * 1024 - huge_kb) // 4, **pages}
            made.append(objects.NUMACell(
                id=index, pcpuset=set(range(start, middle)),
                cpuset=set(range(middle, end)), memory=cell['memory_mb'],
                siblings=[{cpu} for cpu in range(start, end)], socket=index,
                pinned_cpus=set(), cpu_usage=0, memory_usage=0,
                mempages=[
                    objects.NUMAPagesTopology(
                        size_kb=size, total=count, used=0, reserved=0)
                    for size, count in pages.items()],
                network_metadata=objects.NetworkMetadata(
                    physnets=set(), tunneled=False)))
        return objects.NUMATopology(cells=made)._to_json()`,
  },
  {
    usedAs: 'self.add_aliases(',
    imports: ['from oslo_serialization import jsonutils', 'from nova import conf'],
    code: `
    def add_aliases(self, *names):
        """Each PCI alias names a product of its own."""
        self.products = {
            name: {'vendor_id': '1af4', 'product_id': f'{index:04x}'}
            for index, name in enumerate(names)}
        aliases = [jsonutils.dumps(dict(product, name=name))
                   for name, product in self.products.items()]
        allowed = ('device_spec' if 'device_spec' in conf.CONF.pci
                   else 'passthrough_whitelist')  # Its name before Zed.
        self.flags(alias=aliases, group='pci',
                   **{allowed: ['{"vendor_id": "1af4"}']})`,
  },
  {
    usedAs: 'self.pci_pools(',
    imports: ['from oslo_serialization import jsonutils'],
    code: `
    def pci_pools(self, counts):
        """So many devices of each alias, which belong to no NUMA cell."""
        names = [name for name in counts for _ in range(counts[name])]
        return jsonutils.dumps([
            dict(self.products[name], dev_type='type-PCI', label='device',
                 address=f'{n // 256:04x}:{n % 256:02x}:00.0',
                 numa_node=None, parent_addr=None)
            for n, name in enumerate(names)])`,
  },
  {
    usedAs: 'self.allow_volumes(',
    imports: ['from oslo_utils import uuidutils'],
    code: `
    def allow_volumes(self):
        """A boot with volume=True gets a volume that is made of its image."""
        def post(post, url, body, **kwargs):
            server = body.get('server', {})
            if server.pop('volume', False):
                server['block_device_mapping_v2'] = [{
                    'uuid': server.pop('imageRef'), 'source_type': 'image',
                    'destination_type': 'volume', 'volume_size': 1,
                    'boot_index': 0}]
            return post(url, body, **kwargs)

        self.useFixture(nova_fixtures.CinderFixture(self))
        self.stub_out('nova.volume.cinder.API.create',
                      lambda *a, **kw: {'id': uuidutils.generate_uuid()})
        self.turns.wrap(self.api, 'api_post', post)`,
  },
  {
    usedAs: 'self.keep_numbers(',
    code: `
    def keep_numbers(self, *boots):
        """Nova numbers no server of a boot that it has cut down to one."""
        def create(create, request):
            if request.instance.display_name in boots:
                request.instance.display_name += '-1'
            create(request)

        self.turns.wrap(objects.BuildRequest, 'create', create)`,
  },
  {
    usedAs: 'self.order_candidates(',
    imports: ['from placement.objects import research_context'],
    code: `
    def order_candidates(self):
        """Placement leaves to chance which candidates are within its limit.

        Each answer that is cut short takes the next of self.draws, which has
        the hosts to keep and those to drop. Otherwise the first hosts stay.
        """
        def limit(limit, search, requests, summaries):
            is_cut = len(requests) > (search._limit or len(requests))
            keep = drop = ()
            if is_cut and self.draws:
                keep, drop = self.draws.pop(0)
            hosts = {compute.manager.rt.compute_nodes[host].uuid: host
                     for host, compute in self.computes.items()}

            def rank(request):
                [own, *_] = request.resource_requests
                host = hosts[own.resource_provider.uuid]
                return host in drop, [*keep, *self.computes].index(host)

            return limit(search, sorted(requests, key=rank), summaries)

        self.draws = []
        self.turns.wrap(
            research_context.RequestWideSearchContext, 'limit_results', limit)`,
  },
  {
    usedAs: 'self.draw(',
    code: `
    def draw(self, keep=(), drop=()):
        self.draws.append((keep, drop))`,
  },
  {
    usedAs: 'self.boot_resident(',
    imports: ['from unittest import mock', 'from nova.virt import hardware'],
    code: `
    def boot_resident(self, *args, cells=(), holding=None, **kwargs):
        """Boot a server as it once was booted, whatever Nova would say now.

        It gets these cells. With holding, Placement is asked for that alone.
        """
        def fit(host, wanted, *args, **kwargs):
            fitted = wanted.obj_clone()
            for cell, place in zip(fitted.cells, cells):
                cell.id, cell.pagesize = place['id'], place.get('pagesize')
                cell.pin_vcpus(
                    *zip(sorted(cell.pcpuset), place.get('pins', [])))
            return fitted

        with contextlib.ExitStack() as patches:
            if cells:
                patches.enter_context(mock.patch.object(
                    hardware, 'numa_fit_instance_to_host', fit))
            if holding:
                patches.enter_context(mock.patch(
                    'nova.scheduler.request_filter.process_reqspec'))
                patches.enter_context(mock.patch(
                    'nova.scheduler.utils.ResourceRequest.to_querystring',
                    return_value=f'resources={holding}'))
            self.boot(*args, **kwargs)`,
  },
  {
    usedAs: 'self.boot_invalid(',
    imports: ['from nova.tests.functional.api import client'],
    code: `
    def boot_invalid(self, *args, **kwargs):
        """The API refuses what its flavor or its image asks for."""
        with contextlib.suppress(client.OpenStackApiException):
            self.boot(*args, **kwargs)`,
  },
];

/** Those that an assertion reads. */
export const RESOURCE_PROBES: readonly Part[] = [
  {
    usedAs: 'self.note_guests(',
    code: `
    def note_guests(self):
        """A guest keeps the flavor and the cells with which it was started."""
        def note(start, driver, ctxt, instance, *args, **kwargs):
            start(driver, ctxt, instance, *args, **kwargs)
            claimed = getattr(driver, 'claimed', {}).get(instance.uuid)
            is_live = claimed and instance.task_state == 'migrating'
            topology = claimed if is_live else instance.numa_topology
            guest = driver.instances[instance.uuid]
            guest.flavor_id = instance.flavor.flavorid
            guest.cells = topology.obj_clone().cells if topology else []

        for name in ('spawn', 'finish_revert_migration'):
            self.turns.wrap(fake.FakeDriver, name, note)`,
  },
  {
    usedAs: 'self.guest(',
    code: `
    def guest(self, server, host):
        return self.computes[host].driver.instances.get(self.ids.get(server))`,
  },
  {
    usedAs: 'self.guest_pins(',
    code: `
    def guest_pins(self, server, host):
        return {cpu for cell in getattr(self.guest(server, host), 'cells', [])
                for cpu in (cell.cpu_pinning or {}).values()}`,
  },
  {
    usedAs: 'self.claimed_pins(',
    imports: ['from nova import context'],
    code: `
    def claimed_pins(self, server, host):
        """The CPUs of a host that a server's guest or its row has."""
        rows = objects.InstanceList.get_by_host(
            context.get_admin_context(), host, ['numa_topology'])
        return self.guest_pins(server, host).union(*(
            row.numa_topology.cpu_pinning for row in rows
            if row.uuid == self.ids.get(server) and row.numa_topology))`,
  },
  {
    usedAs: 'self.cell_usage(',
    imports: ['import collections', 'from nova.compute import power_state'],
    code: `
    def cell_usage(self, host, index):
        """What the running guests take of one of a host's cells."""
        used = collections.Counter()
        for guest in self.computes[host].driver.instances.values():
            for cell in guest.cells:
                if cell.id != index or guest.state != power_state.RUNNING:
                    continue
                used.update(shared=len(cell.cpuset), memory_mb=cell.memory)
                if cell.pagesize == 2048:
                    used.update(pages_2m=cell.memory // 2)
                if cell.pagesize == 1048576:
                    used.update(pages_1g=cell.memory // 1024)
        return used`,
  },
  {
    usedAs: 'self.is_pinned_without_pcpu(',
    code: `
    def is_pinned_without_pcpu(self, server, host):
        return bool(self.guest_pins(server, host)) and not any(
            'PCPU' in held for held in self.held_for(server, host))`,
  },
  {
    usedAs: 'self.lacks_allocation(',
    code: `
    def lacks_allocation(self, server, host, flavor, needed):
        """Whether it has a guest of this flavor, but not what that needs."""
        own = getattr(self.guest(server, host), 'flavor_id', None)
        return (own == self.flavors[flavor] and
                needed not in self.held_for(server, host))`,
  },
  {
    usedAs: 'self.note_crashes(',
    imports: ['import collections', 'from nova.compute import resource_tracker'],
    code: `
    def note_crashes(self, method):
        """Nova only logs what this method of a host's tracker raises."""
        def note(call, tracker, *args, **kwargs):
            try:
                return call(tracker, *args, **kwargs)
            except Exception as error:
                self.crashes[tracker.host].append(type(error).__name__)
                raise

        self.crashes = collections.defaultdict(list)
        self.turns.wrap(resource_tracker.ResourceTracker, method, note)`,
  },
];
