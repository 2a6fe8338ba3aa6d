// How the servers ended, which is the first thing that a reader of a run asks.

import { counted } from '../../base/words.ts';
import type { Ending } from './data.ts';
import { button, type Child, figure, html, shortList } from './dom.ts';
import { decisionsOf, failures, run } from './run.ts';
import type { State } from './state.ts';

const MOST_NAMES = 10;

function groupsBy(keyOf: (ending: Ending) => string): Ending[][] {
  const groups = new Map<string, Ending[]>();
  const concern = ({ failed, cause }: Ending): number => (failed ? 2 : Number(cause !== null));
  for (const ending of run.endings.toSorted((a, b) => concern(b) - concern(a))) {
    const group = groups.get(keyOf(ending)) ?? [];
    groups.set(keyOf(ending), group);
    group.push(ending);
  }
  return [...groups.values()];
}

const tally = (group: readonly Ending[]): HTMLElement =>
  html('span', `badge ${group[0]?.status.toLowerCase()}`, `${figure(group.length)} ${group[0]?.status}`);

/** Shows one server alone, at the step that settled it, with the reason. */
function visit({ name, since }: Ending, state: State): void {
  state.follow(name, since);
  state.show(decisionsOf(name).length > 0 ? 'decision' : 'step');
}

export function nextFailure(state: State): void {
  const next = failures[failures.findIndex(({ name }) => name === state.view.server) + 1] ?? failures[0];
  if (next) visit(next, state);
}

/** The line under the headline. */
export function endingLine(state: State): Child {
  if (run.endings.length === 0) return undefined;
  const all = counted(run.endings.length, 'server');
  const text = failures.length > 0 ? `${figure(failures.length)} of ${all} failed` : all;
  const link = button(failures.length > 0 ? 'verdict' : 'link', text, () => state.show('ending'));
  return html('p', 'tally', link, ...groupsBy(({ status }) => status).map(tally));
}

export function endingPanel(state: State): Child {
  if (run.endings.length === 0) return undefined;
  const link = (ending: Ending): HTMLElement => {
    const label = html('span', '', ending.name, ending.host !== null && html('small', '', ` on ${ending.host}`));
    return button('link', label, () => visit(ending, state));
  };
  const groups = groupsBy(({ status, cause }) => `${status} ${cause}`).map((group) =>
    html(
      'div',
      group[0]?.failed ? 'group failed' : 'group',
      html('p', '', tally(group), ` ${group[0]?.cause ?? ''}`),
      shortList(group, MOST_NAMES, link),
    ),
  );
  const title = html('h2', '', run.finished ? 'How the servers ended' : 'The servers after the last step');
  return state.showable('ending', html('section', 'panel ending', title, ...groups));
}
