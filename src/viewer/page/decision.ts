import type { Decision } from '../../trace/trace.ts';
import { figure, fill, html } from './dom.ts';
import { run, stepAt } from './run.ts';
import type { State } from './state.ts';
import { stepLink } from './story.ts';

/** The selected step's own decisions, or else the last for the server in question. */
function decisionsInForce(
  { view }: State,
  server: string | undefined,
): { step: number; decisions: readonly Decision[] } | undefined {
  const selected = stepAt(view.selected);
  for (const step of run.steps.slice(0, view.selected).reverse()) {
    const takesAll = server === undefined || (step === selected && view.server === undefined);
    const decisions = step.decisions?.filter((decision) => takesAll || decision.server === server) ?? [];
    if (decisions.length > 0) return { step: step.number, decisions };
  }
  return undefined;
}

function verdictTable({ passed, rejected, leftOut }: Decision): HTMLElement {
  const amounts = passed.flatMap(({ contributions }) => contributions);
  const weighers = [...new Set(amounts.filter(([, amount]) => amount !== 0).map(([weigher]) => weigher))];
  const titles = ['weight', ...weighers.map((weigher) => weigher.replace(/Weigher$/, ''))];
  const head = html('tr', '', html('th', '', 'host'), ...titles.map((title) => html('th', 'amount', title)));
  const weighed = passed.map(({ host, weight, contributions }) => {
    const own = new Map(contributions);
    const cells = weighers.map((weigher) => html('td', 'amount quiet', figure(own.get(weigher) ?? 0)));
    return html('tr', '', html('td', '', host), html('td', 'amount said', figure(weight)), ...cells);
  });
  const refusals = [
    ...rejected.map(({ host, rejectedBy }) => [host, `rejected by ${rejectedBy}`]),
    ...(leftOut?.hosts ?? []).map(({ host, cause }) => [host, `left out by Placement: ${cause}`]),
  ];
  const refused = refusals.map(([host, text]) => {
    const verdict = html('td', 'refused', text);
    verdict.colSpan = titles.length;
    return html('tr', '', html('td', '', host), verdict);
  });
  return html('div', 'wide', html('table', '', passed.length > 0 && head, ...weighed, ...refused));
}

export function decisionPanel(state: State): HTMLElement {
  const panel = html('section', 'panel decision');
  state.watch(() => {
    const subject = state.view.server ?? stepAt(state.view.selected)?.about[0];
    const found = decisionsInForce(state, subject);
    const none = `No hosts have been ranked ${subject === undefined ? '' : `for ${subject} `}yet.`;
    panel.classList.toggle('just-made', found?.step === state.view.selected);
    const parts = found?.decisions.flatMap((decision) => {
      const { server, worker, considered, passed, rejected, leftOut = { count: 0, hosts: [] } } = decision;
      const unlisted = considered + leftOut.count - passed.length - rejected.length - leftOut.hosts.length;
      return [
        html('p', 'quiet', `For ${server}, as ${worker} saw the hosts at `, stepLink(found.step, state)),
        considered + leftOut.count > 0 ? verdictTable(decision) : html('p', '', 'No host reached the filters.'),
        unlisted > 0 && html('p', 'quiet', `and ${figure(unlisted)} more`),
      ];
    });
    fill(panel, html('h2', '', 'Decision'), ...(parts ?? [html('p', 'quiet', none)]));
  });
  return panel;
}
