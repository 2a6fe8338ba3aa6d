import { askWhy } from './decision.ts';
import { button, figure, html } from './dom.ts';
import { DETAILS } from './rows.ts';
import { failures, marks, run } from './run.ts';
import type { State } from './state.ts';

const DETAIL_NAMES = { key: 'Key steps', narrated: 'Narrated', all: 'All' };

export function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
}

function detailSwitch(state: State): HTMLElement {
  const choices = DETAILS.map((detail) => {
    const choice = button('', DETAIL_NAMES[detail], () => state.setDetail(detail));
    state.watch(() => {
      choice.ariaPressed = String(state.view.detail === detail);
    });
    return choice;
  });
  return html('div', 'switch', ...choices);
}

/** While the dropdown has the focus, these keys are its own. */
export const DROPDOWN_KEYS = new Set(['ArrowUp', 'ArrowDown']);

function serverFilter(state: State): HTMLElement {
  const failed = new Set(failures.map(({ name }) => name));
  const others = run.servers.filter((name) => !failed.has(name));
  const servers = [...failed, ...others];
  const select = html('select', '', html('option', '', 'All servers'));
  const addOptions = (parent: HTMLElement, names: Iterable<string>): void => {
    for (const name of names) parent.append(html('option', '', name));
  };
  for (const [label, names] of [['Failed', [...failed]] as const, ['Others', others] as const]) {
    if (failed.size === 0 || names.length === 0) addOptions(select, names);
    else addOptions(select.appendChild(Object.assign(html('optgroup'), { label })), names);
  }
  select.ariaLabel = 'Filter by server';
  const giveKeysBack = (): void => document.querySelector<HTMLElement>('.diagram')?.focus({ preventScroll: true });
  // An arrow on the closed list changes it too, and the reader may want to go further.
  let isBrowsing = false;
  select.addEventListener('keydown', ({ key }) => {
    isBrowsing = DROPDOWN_KEYS.has(key);
    if (key === 'Escape') giveKeysBack();
  });
  select.addEventListener('keyup', () => {
    isBrowsing = false;
  });
  select.addEventListener('change', () => {
    state.filter(servers[select.selectedIndex - 1]);
    if (!isBrowsing) giveKeysBack();
  });
  state.watch(() => {
    const { server } = state.view;
    select.selectedIndex = server === undefined ? 0 : servers.indexOf(server) + 1;
  });
  return select;
}

export function toolbar(state: State): HTMLElement {
  const theme = button('icon', '◐', switchTheme, 'Light or dark');
  return html('div', 'toolbar', detailSwitch(state), theme, serverFilter(state));
}

function slider(state: State): HTMLElement {
  const input = html('input');
  Object.assign(input, { type: 'range', min: '1', max: String(run.steps.length), ariaLabel: 'Step' });
  input.addEventListener('input', () => state.select(input.valueAsNumber));
  state.watch(() => {
    input.value = String(state.view.selected);
  });
  const ticks = [...marks]
    .sort(([a], [b]) => a - b)
    .map(([step, [mark]]) => {
      const tick = button(`tick ${mark?.kind}`, '', () => state.select(step), `Step ${step}: ${mark?.text}`);
      tick.style.left = `${(100 * (step - 1)) / Math.max(1, run.steps.length - 1)}%`;
      return tick;
    });
  const scale = html('div', 'ticks');
  for (const tick of ticks) scale.append(tick);
  return html('div', 'slider', scale, input);
}

export function transport(state: State): HTMLElement {
  const position = html('span', 'position');
  state.watch(() => {
    position.textContent = `${figure(state.view.selected)} of ${figure(run.steps.length)}`;
  });
  return html(
    'div',
    'transport',
    button('icon', '‹', () => state.step(-1), 'Previous step'),
    button('icon', '›', () => state.step(1), 'Next step'),
    position,
    slider(state),
    button('icon worded', 'Decision', () => askWhy(state)),
  );
}

export function legend(): HTMLElement {
  const entry = (kind: string, text: string): HTMLElement => html('span', '', html('i', `sample ${kind}`), text);
  const isViolated = run.violations.length > 0;
  return html(
    'div',
    'legend',
    isViolated && entry('violation', 'violation'),
    run.races.length > 0 && entry('race', 'race pair'),
    isViolated && entry('causal', 'causal chain'),
  );
}
