import { counted } from '../../base/words.ts';
import { button, type Child, figure, fill, html } from './dom.ts';
import { failures, run, stepAt } from './run.ts';
import type { State } from './state.ts';

export function stepLink(step: number, state: State): HTMLElement {
  return button('link', `step ${step}`, () => state.select(step));
}

/** Makes links of the steps that a text names, and sets its flags apart. */
function enriched(text: string, state: State): Child[] {
  return text.split(/(\bstep \d+|--(?:quirk|set) \S+=\S+)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part.startsWith('--') ? html('code', '', part) : stepLink(Number(part.slice('step '.length)), state);
  });
}

function paragraph(text: string, state: State): HTMLElement {
  const [, label, rest = text] = /^([^:.]+): (.*)$/.exec(text) ?? [];
  return html('p', '', label && html('b', '', `${label}: `), ...enriched(rest, state));
}

export function headline(state: State): HTMLElement {
  const [violation] = run.violations;
  if (!violation) {
    const checked = `${counted(run.checked, 'property', 'properties')} checked`;
    const text = `${checked}, ${run.finished ? 'to the end of the run' : 'and the run is not over'}`;
    // Green would say that all went well.
    return html('h1', '', html('span', `verdict ${failures.length > 0 ? 'plain' : 'holds'}`, 'no violation'), text);
  }
  const verdict = button('verdict', `${violation.property} is violated`, () => state.select(violation.step));
  return html('h1', '', verdict, violation.message);
}

export function explanationPanel(state: State): HTMLElement {
  const later = run.violations
    .slice(1)
    .map(({ property, message, step }) => `Also violated: ${property}, at step ${step}: ${message}.`);
  const paragraphs = [...run.findings, ...later, `Case: ${run.setting}.`].map((text) => paragraph(text, state));
  const title = html('summary', '', html('h2', '', run.violations.length > 0 ? 'Explanation' : 'Scenario'));
  const panel = html('details', 'panel explanation', title, ...paragraphs);
  panel.open = true;
  return panel;
}

export function stepPanel(state: State): HTMLElement {
  const panel = html('section', 'panel selected');
  panel.ariaLive = 'polite';
  state.watch(() => {
    const step = stepAt(state.view.selected);
    if (!step) return;
    const time = step.timeMs === undefined ? '' : ` at ${figure(step.timeMs)} ms`;
    fill(
      panel,
      html('h2', '', `Step ${step.number}`, html('small', '', `${run.lanes[step.lane]}${time}`)),
      ...step.says.map((text) => html('p', 'said', text)),
      html('p', 'quiet', step.action, ...(step.sentAt ? [', pending since ', stepLink(step.sentAt, state)] : [])),
    );
  });
  return state.showable('step', panel);
}
