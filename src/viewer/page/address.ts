// Keeps the step, the filter and the detail in the page's address, for a reload or a link.

import { DETAILS, type View } from './rows.ts';
import { run, stepAt } from './run.ts';
import type { State } from './state.ts';

/** Browsers refuse more than about a hundred changes of the address in ten seconds, which a held key would make. */
const MOST_WRITES = 30;
const PERIOD_MS = 4000;

/** What the address lacks, or this run does not have, is as the page opens. */
export function viewInAddress(): Omit<View, 'opened'> {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    selected: stepAt(Number(given.get('step')))?.number ?? run.opensAt,
    detail: DETAILS.find((detail) => detail === given.get('detail')) ?? 'key',
    server: run.servers.find((server) => server === given.get('server')),
  };
}

function hashOf({ selected, detail, server }: Omit<View, 'opened'>): string {
  const parts = {
    step: String(selected),
    ...(server !== undefined && { server }),
    ...(detail !== 'key' && { detail }),
  };
  return `#${new URLSearchParams(parts)}`;
}

export function keepAddress(state: State): void {
  let writes = 0;
  const write = (): void => {
    const hash = hashOf(state.view);
    if (writes === MOST_WRITES || hash === hashOf(viewInAddress())) return;
    history.replaceState(null, '', hash);
    if (writes++ > 0) return;
    setTimeout(() => {
      writes = 0;
      write();
    }, PERIOD_MS);
  };
  state.watch(write);
  window.addEventListener('hashchange', () => state.restore(viewInAddress()));
}
