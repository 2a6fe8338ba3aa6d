// The decisions of a trace as the page shows them: only those that chose a host, or found none.

import type { Decision, Trace } from '../trace/trace.ts';
import type { DecisionView } from './page/data.ts';

type Draft = { -readonly [Key in keyof DecisionView]: DecisionView[Key] };

const NO_OFFER = /^Placement has no host with room for (.*)$/s;

const isTold = ({ chosen, forAlternates }: Decision): boolean => chosen !== undefined || forAlternates === true;

/** Format 1 tells only in its sentences what came of a ranking, and has no decision where Placement offered nothing. */
function recovered({ events, choices }: Trace): Draft[] {
  const found: Draft[] = [];
  /** By server, until the scheduler has answered. */
  const open = new Map<string, Draft>();
  for (const [index, { decisions = [], says = [], about = [] }] of events.entries()) {
    const step = index + 1;
    for (const decision of decisions) {
      if (open.get(decision.server)?.chosen) continue;
      const draft = { ...decision, step, ...(decision.passed.length === 0 && { chosen: null }) };
      found.push(draft);
      open.set(decision.server, draft);
    }
    for (const { text } of says) {
      const [, server] = NO_OFFER.exec(text) ?? [];
      const worker = choices[index]?.from?.split('/')[0] ?? 'the scheduler';
      if (server !== undefined)
        found.push({ server, worker, step, considered: 0, passed: [], rejected: [], chosen: null });
      for (const draft of about.flatMap((name) => open.get(name) ?? [])) {
        if (takeIn(draft, text)) open.delete(draft.server);
      }
    }
  }
  return found;
}

/** Says whether the sentence is the scheduler's answer. */
function takeIn(draft: Draft, text: string): boolean {
  const between = (start: string, end: string): string | undefined =>
    text.startsWith(start) && text.endsWith(end) ? text.slice(start.length, -end.length) : undefined;
  const { server, worker, passed, considered, rejected } = draft;
  const refused = between(`Placement refuses ${server} on `, ', which is full by now');
  if (refused !== undefined) {
    draft.skipped = [...(draft.skipped ?? []), { host: refused, cause: 'Placement refused the claim' }];
    if (draft.skipped.length >= considered - rejected.length) draft.chosen = null;
  }
  const claimed = between('Placement allocates room on ', ` to ${server}`);
  if (claimed !== undefined) draft.chosen ??= claimed;
  if (!text.startsWith(`${worker} chooses `)) return false;
  const parts = text.slice(`${worker} chooses `.length).replace(/ \(alternates: .*\)$| and \d+ more$/s, '');
  const told = `, ${parts}, `;
  const host = passed.find((each) => told.includes(`, ${each.host} for ${server}, `))?.host;
  if (host !== undefined) draft.chosen ??= host;
  return true;
}

/** By server, all that were asked for in one request with it. */
function batchesOf({ events }: Trace): Map<string, readonly string[]> {
  const batches = new Map<string, readonly string[]>();
  for (const { about = [], says = [] } of events) {
    if (about.length > 1 && says.some(({ text }) => text.startsWith('the API receives the boot of ')))
      for (const server of about) batches.set(server, about);
  }
  return batches;
}

/** `unplaced` has the servers that ended in `NoValidHost`. One server without a host fails all those of its request. */
export function decisionViewsOf(trace: Trace, unplaced: ReadonlySet<string>): DecisionView[] {
  const recorded = trace.events.flatMap(({ decisions = [] }, index) =>
    decisions.map((decision) => ({ ...decision, step: index + 1 })),
  );
  const views: Draft[] = recorded.some(isTold) ? recorded.filter((each) => !each.forAlternates) : recovered(trace);
  const batches = batchesOf(trace);
  const decided = new Set<string>();
  return views.map((view) => {
    const failsAll = view.chosen === null && !decided.has(view.server);
    decided.add(view.server);
    const others = failsAll
      ? batches.get(view.server)?.filter((each) => each !== view.server && unplaced.has(each))
      : [];
    return others?.length ? { ...view, alsoFails: others } : view;
  });
}
