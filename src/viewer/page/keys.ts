import { DROPDOWN_KEYS, switchTheme } from './controls.ts';
import { askWhy } from './decision.ts';
import { html } from './dom.ts';
import { nextFailure } from './ending.ts';
import { run, stepAt } from './run.ts';
import type { State } from './state.ts';

interface Binding {
  readonly shown: string;
  readonly purpose: string;
  readonly actions: Readonly<Record<string, () => void>>;
}

function bindingsOf(state: State): Binding[] {
  const goTo = (step: number | undefined): void => state.select(step ?? state.view.selected);
  const selected = (): ReturnType<typeof stepAt> => stepAt(state.view.selected);
  const toggleFilter = (): void => state.filter(state.view.server === undefined ? selected()?.about[0] : undefined);
  return [
    { shown: '← →', purpose: 'step', actions: { ArrowLeft: () => state.step(-1), ArrowRight: () => state.step(1) } },
    { shown: '↑ ↓', purpose: 'row', actions: { ArrowUp: () => state.skip(-1), ArrowDown: () => state.skip(1) } },
    { shown: 'Home End', purpose: 'ends', actions: { Home: () => goTo(1), End: () => goTo(run.steps.length) } },
    { shown: 'v', purpose: 'violation', actions: { v: () => goTo(run.violations[0]?.step) } },
    { shown: 'r', purpose: 'race', actions: { r: () => state.nextMark() } },
    { shown: 'e', purpose: 'failed server', actions: { e: () => nextFailure(state) } },
    { shown: 'd', purpose: 'decision', actions: { d: () => askWhy(state) } },
    { shown: 'b', purpose: 'back to sender', actions: { b: () => goTo(selected()?.sentAt) } },
    { shown: 'f', purpose: 'fold', actions: { f: () => state.nextDetail() } },
    { shown: 's', purpose: 'this server', actions: { s: toggleFilter } },
    { shown: 't', purpose: 'theme', actions: { t: switchTheme } },
  ];
}

/** Listens for the keys, and returns the line that lists them. */
export function bindKeys(state: State): HTMLElement {
  const bindings = bindingsOf(state);
  const actions = new Map(bindings.flatMap((binding) => Object.entries(binding.actions)));
  document.addEventListener('keydown', (event) => {
    const action = actions.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof HTMLSelectElement && DROPDOWN_KEYS.has(event.key)) return;
    event.preventDefault();
    action();
  });
  const hints = bindings.map(({ shown, purpose }) => html('span', '', html('kbd', '', shown), purpose));
  return html('div', 'keys', ...hints);
}
