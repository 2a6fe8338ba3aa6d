import { isTrackedAlike, placeText } from '../../report/hardware-text.ts';
import type { MigrationOutcome } from '../../trace/outcome.ts';
import type { StepView } from './data.ts';
import { button, type Child, figure, fill, gauge, html } from './dom.ts';
import { hardwareOf } from './hardware.ts';
import { hasLongHostNames, hueOf, run } from './run.ts';
import type { State } from './state.ts';

type BootSpec = NonNullable<StepView['servers']>[number];
type Host = NonNullable<StepView['hosts']>[number];

interface Listing<Item> {
  readonly title: string;
  readonly note?: string;
  readonly columns: readonly string[];
  /** Whether the first cell goes above the others, across all the columns. */
  readonly hasHeadings?: boolean;
  changes(step: StepView): readonly Item[] | undefined;
  cells(item: Item): Child[];
  /** Goes under the item's row, across all the columns. */
  below?(item: Item): HTMLElement | undefined;
}

const MOST_ROWS = 8;
const MOST_GUESTS = 4;
const RESOURCES = [
  ['VCPU', 1],
  ['MEMORY_MB', 1024],
  ['DISK_GB', 1],
] as const;
const capacities = new Map(run.capacities);
const byName = new Intl.Collator('en', { numeric: true });

function rowsOf<Item>(listing: Listing<Item>, item: Item, className: string): HTMLElement[] {
  const cells = listing.cells(item).map((cell) => html('td', '', cell));
  const heading = listing.hasHeadings ? cells.shift() : undefined;
  const below = listing.below?.(item);
  const across = (cell: HTMLElement | undefined): HTMLElement[] =>
    cell ? [html('tr', className, Object.assign(cell, { colSpan: cells.length }))] : [];
  heading?.classList.add('heading');
  return [...across(heading), html('tr', className, ...cells), ...across(below && html('td', '', below))];
}

/** A table of things as they stand after the selected step. A long one shows those that changed last. */
function listingPanel<Item extends { readonly name: string }>(state: State, listing: Listing<Item>): HTMLElement {
  const panel = html('section', `panel ${listing.title.toLowerCase()}`);
  panel.tabIndex = -1;
  let showsAll = false;
  const draw = (): void => {
    const { selected } = state.view;
    const latest = new Map<string, { item: Item; changedAt: number }>();
    for (const step of run.steps.slice(0, selected)) {
      for (const item of listing.changes(step) ?? []) latest.set(item.name, { item, changedAt: step.number });
    }
    const rows = [...latest.values()]
      .sort((a, b) => b.changedAt - a.changedAt)
      .slice(0, showsAll ? undefined : MOST_ROWS)
      .sort((a, b) => byName.compare(a.item.name, b.item.name))
      .flatMap(({ item, changedAt }) => rowsOf(listing, item, changedAt === selected ? 'changed' : ''));
    const head = html(
      'tr',
      '',
      ...listing.columns.slice(listing.hasHeadings ? 1 : 0).map((column) => html('th', '', column)),
    );
    const toggle = (): void => {
      showsAll = !showsAll;
      draw();
    };
    const label = showsAll ? `Show the ${MOST_ROWS} that changed last` : `Show all ${figure(latest.size)}`;
    fill(
      panel,
      html('h2', '', listing.title, listing.note && html('small', '', listing.note)),
      rows.length > 0 ? html('table', '', head, ...rows) : html('p', 'quiet', 'None yet.'),
      latest.size > MOST_ROWS && button('link', label, toggle),
    );
  };
  state.watch(draw);
  return panel;
}

function migrationCell(migration: MigrationOutcome | undefined): Child {
  if (!migration) return '–';
  const { type, status, source, dest } = migration;
  return html('span', '', `${source ?? '?'} → ${dest ?? '?'}`, html('small', 'below', `${type}, ${status}`));
}

export function serversPanel(state: State): HTMLElement {
  return listingPanel<BootSpec>(state, {
    title: 'Servers',
    columns: ['server', 'status', 'host', ...(run.hasMoves ? ['last migration'] : [])],
    changes: ({ servers }) => servers,
    cells(server) {
      const { name, status, host, fault, flavor, migrations = [] } = server;
      const isChosen = state.view.server === name;
      const label = html('span', '', html('i', `swatch ${hueOf(name)}`), name);
      const filter = button('server', label, () => state.filter(isChosen ? undefined : name));
      filter.ariaPressed = String(isChosen);
      const badge = html('span', `badge ${status.toLowerCase()}`, status);
      const named = html('span', '', filter, flavor ? html('small', 'below', flavor) : undefined);
      const place = html('span', '', host ?? '–', server.cells && html('small', 'below', placeText(server)));
      const cells = [named, html('span', '', badge, fault !== null && html('small', '', ` ${fault}`)), place];
      return run.hasMoves ? [...cells, migrationCell(migrations.at(-1))] : cells;
    },
  });
}

const few = (names: readonly string[], noun: string): string =>
  names.length > MOST_GUESTS ? `${names.length} ${noun}` : names.join(', ');

function hostCell({ name, life, failed_builds, queuedFor }: Host): HTMLElement {
  return html(
    'span',
    '',
    name,
    life && ' ',
    life && html('span', `badge ${life}`, life),
    failed_builds > 0 && html('small', 'failures', `failed_builds ${failed_builds}`),
    queuedFor && html('small', 'below', `queued: ${few(queuedFor, 'servers')}`),
  );
}

function guestsCell(host: Host): HTMLElement {
  const { guests, stopped = [], heldForMoves, allocated, tracked = allocated } = host;
  const names = guests.map((name) => (stopped.includes(name) ? `${name} (stopped)` : name));
  return html(
    'span',
    '',
    few(names, 'guests') || '–',
    heldForMoves && html('small', 'below', `allocated to the migration of ${few(heldForMoves, 'servers')}`),
    !isTrackedAlike(host) &&
      html('small', 'below', `tracker: ${RESOURCES.map(([each, unit]) => figure(tracked[each] / unit)).join(' / ')}`),
  );
}

export function hostsPanel(state: State): HTMLElement {
  return listingPanel<Host>(state, {
    title: 'Hosts',
    note: 'accounted for / capacity',
    columns: ['host', 'vCPUs', 'RAM, GB', 'disk, GB', 'guests'],
    hasHeadings: hasLongHostNames,
    changes: ({ hosts }) => hosts,
    cells: (host) => [
      hostCell(host),
      ...RESOURCES.map(([resource, unit]) =>
        resource in host.allocated
          ? gauge(host.allocated[resource] / unit, (capacities.get(host.name)?.[resource] ?? 0) / unit)
          : '–',
      ),
      guestsCell(host),
    ],
    below: hardwareOf,
  });
}
