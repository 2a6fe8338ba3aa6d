import { counted } from '../../base/words.ts';
import type { DecisionView } from './data.ts';
import { type Child, fill, html, shortList } from './dom.ts';
import { decisionsOf, endingOf, hasLongHostNames, run, stepAt } from './run.ts';
import type { State } from './state.ts';
import { stepLink } from './story.ts';
import { type VerdictRow, verdictRows } from './verdicts.ts';

const MOST_DECISIONS = 4;
const MOST_NAMES = 6;

const lastBy = (decisions: readonly DecisionView[], selected: number): DecisionView | undefined =>
  decisions.findLast(({ step }) => step <= selected);

function subjectsOf({ view }: State): readonly string[] {
  return view.server === undefined ? (stepAt(view.selected)?.about ?? []) : [view.server];
}

/** Those in force at the selected step for the servers in question. A step about no server has the last of all. */
function decisionsInForce(state: State): DecisionView[] {
  const { selected, server } = state.view;
  const own = server === undefined ? run.decisions.filter(({ step }) => step === selected) : [];
  if (own.length > 0) return own;
  const subjects = subjectsOf(state);
  const histories = subjects.length > 0 ? subjects.map(decisionsOf) : [run.decisions];
  return [...new Set(histories.flatMap((decisions) => lastBy(decisions, selected) ?? []))].sort(
    (a, b) => a.step - b.step,
  );
}

/** Takes the reader to the decision behind a server's host, or behind that of the selected step. */
export function askWhy(state: State): void {
  const [next] = decisionsInForce(state).length > 0 ? [] : upcoming(state);
  if (next) state.select(next.step);
  state.show('decision');
}

function upcoming(state: State): readonly DecisionView[] {
  const subjects = subjectsOf(state);
  return subjects.length > 0 ? subjects.flatMap(decisionsOf) : run.decisions;
}

function verdictTable(decision: DecisionView): HTMLElement {
  const { chosen, alternates = [], skipped = [] } = decision;
  const skips = new Map(skipped.map(({ host, cause }) => [host, cause]));
  const apart = new Set([...(chosen ? [chosen] : []), ...alternates, ...skips.keys()]);
  const rowOf = ({ hosts, kind, text, parts }: VerdictRow): HTMLElement => {
    const [host = ''] = hosts;
    const alternate = kind === 'refused' ? -1 : alternates.indexOf(host);
    const names =
      hosts.length === 1
        ? [html('span', 'host', host)]
        : [
            html('b', 'below', counted(hosts.length, 'host')),
            shortList(hosts, MOST_NAMES, (name) => html('span', 'host', name)),
          ];
    return html(
      'tr',
      host === chosen ? 'chosen' : '',
      html('td', '', ...names),
      html(
        'td',
        kind,
        html('span', '', text, ' '),
        host === chosen && html('span', 'badge active', 'chosen'),
        alternate >= 0 && html('span', 'badge', `alternate ${alternate + 1}`),
        parts !== '' && html('small', 'below', parts),
        skips.has(host) && html('span', 'below refused', `picked, but ${skips.get(host)}`),
      ),
    );
  };
  const head = html('tr', '', html('th', '', 'host'), html('th', '', 'verdict'));
  const rows = verdictRows(decision, apart).map(rowOf);
  return hasLongHostNames ? html('table', 'verdicts stacked', ...rows) : html('table', 'verdicts', head, ...rows);
}

function resultText({ server, worker, chosen, queryFailed, alsoFails = [] }: DecisionView): string {
  if (chosen) return `${worker} chose ${chosen} for ${server}.`;
  if (chosen === undefined) return `${worker} ranked the hosts for ${server}. The trace has no choice that came of it.`;
  const why = queryFailed === undefined ? '' : `: the query failed, because ${queryFailed}`;
  const others =
    alsoFails.length > 0 ? ` That also fails the ${counted(alsoFails.length, 'other server')} of its request.` : '';
  return `${worker} found no valid host for ${server}${why}.${others}`;
}

/** Where the choice did not hold, the reader would otherwise wonder why the server is elsewhere. */
function sequelOf(decision: DecisionView, state: State): Child {
  const { server, chosen, alternates = [] } = decision;
  const history = decisionsOf(server);
  const next = history[history.indexOf(decision) + 1];
  if (next) return html('p', 'sequel', `The next decision for ${server} is at `, stepLink(next.step, state), '.');
  const ending = endingOf(server);
  if (!chosen || !ending || (ending.host === chosen && !ending.failed) || ending.status === 'BUILD') return undefined;
  const { status, host, cause, since } = ending;
  const place = host === null ? '' : ` on ${host}${alternates.includes(host) ? ', an alternate' : ''}`;
  const text = `${server} ends ${status}${cause ? ` (${cause})` : ''}${place}, from `;
  return html('p', 'sequel', text, stepLink(since, state), '.');
}

function decisionPart(decision: DecisionView, state: State): HTMLElement {
  const { step, chosen, passed } = decision;
  const isByChance = passed.some(
    ({ host, weight }) => host !== chosen && weight === passed.find((each) => each.host === chosen)?.weight,
  );
  return html(
    'div',
    'round',
    html('p', chosen === null ? 'said refused' : 'said', resultText(decision)),
    html(
      'p',
      'quiet',
      'The hosts as it saw them at ',
      stepLink(step, state),
      isByChance ? '. The chosen host ties with another.' : '.',
    ),
    sequelOf(decision, state),
    verdictTable(decision),
  );
}

function absenceText(state: State): Child[] {
  const [subject] = subjectsOf(state);
  const about = subject === undefined ? '' : ` for ${subject}`;
  const [next] = upcoming(state);
  if (next) return [`No host has been chosen${about} yet. The decision is at `, stepLink(next.step, state), '.'];
  const { status, cause } = endingOf(subject) ?? {};
  return [`This run has no scheduler's decision${about}.`, cause ? ` It ends ${status} (${cause}).` : undefined];
}

export function decisionPanel(state: State): HTMLElement {
  const panel = html('section', 'panel decision');
  let drawn: readonly DecisionView[] = [];
  state.watch(() => {
    const decisions = decisionsInForce(state);
    // Lists that the reader has opened stay open.
    if (drawn.length > 0 && drawn.length === decisions.length && drawn.every((each, at) => each === decisions[at]))
      return;
    drawn = decisions;
    const unshown = decisions.length - MOST_DECISIONS;
    fill(
      panel,
      html('h2', '', 'Decision'),
      decisions.length === 0 && html('p', 'quiet', ...absenceText(state)),
      ...decisions.slice(0, MOST_DECISIONS).map((decision) => decisionPart(decision, state)),
      unshown > 0 &&
        html('p', 'quiet', `This step has ${counted(unshown, 'more decision')}. Filter by a server to see its own.`),
    );
  });
  return state.showable('decision', panel);
}
