import { printable } from '../base/printable.ts';
import type { Choice } from '../kernel/choice.ts';
import { OUTSIDE } from '../kernel/pending.ts';
import type { Host } from '../nova/topology.ts';
import { choiceText } from '../report/choices.ts';
import { MOST_RACES, marksOf } from '../report/diagnosis-text.ts';
import { processName } from '../report/doer.ts';
import { explain } from '../report/explain.ts';
import { settingOf } from '../report/setting.ts';
import { furtherTotals } from '../resources/capacity.ts';
import { capacityIn } from '../resources/limits.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import type { Trace, TraceEvent } from '../trace/trace.ts';
import { decisionViewsOf } from './decision-views.ts';
import { endingsOf } from './endings.ts';
import type { Detail, Equipment, Mark, StepView, ViewModel } from './page/data.ts';
import { inLaneOrder } from './sequence.ts';

/** The process that takes each step. A request comes from outside, but is the API's step if the API acts on it. */
function takersOf({ events, choices }: Trace): string[] {
  const sentByApi = new Set(
    events.filter((_, index) => choices[index]?.from?.startsWith('api/')).map(({ sentAt }) => sentAt),
  );
  return events.map(({ process }, index) =>
    choices[index]?.kind === 'request' && sentByApi.has(index + 1) ? 'api' : process,
  );
}

function detailOf({ says = [] }: TraceEvent, choice: Choice | undefined): Detail {
  if (choice?.kind === 'request') return 'key';
  if (says.length === 0) return 'all';
  return says.some(({ weight }) => weight !== 'routine') ? 'key' : 'narrated';
}

/** The explanation's paragraphs on race, cause and fix. The page shows the headline, case and steps in its own way. */
function findingsOf(trace: Trace): string[] {
  return explain(trace)
    .split(/\n(?! )/)
    .slice(1)
    .filter((paragraph) => !paragraph.startsWith('Case: '))
    .map((paragraph) => paragraph.replace(/\n +/g, ' '));
}

/** The servers that each thread works for: the one that it is named after, or else the first that it speaks of. */
function subjectsOf({ events, choices }: Trace, servers: Iterable<string>): Map<string, readonly string[]> {
  const subjects = new Map<string, readonly string[]>([...servers].map((server) => [server, [server]]));
  for (const [index, { thread }] of choices.entries()) {
    const about = events[index]?.about;
    if (about && !subjects.has(thread)) subjects.set(thread, about);
  }
  return subjects;
}

function stepsOf(trace: Trace, lanes: readonly number[], servers: Iterable<string>): StepView[] {
  const { events, choices } = trace;
  const subjects = subjectsOf(trace, servers);
  return events.map((event, index) => {
    const { process, says = [], about = [], sentAt, decisions, ...rest } = event;
    const choice = choices[index];
    const subject = (choice && subjects.get(choice.thread)) ?? [];
    return {
      ...rest,
      number: index + 1,
      lane: lanes[index] ?? 0,
      // Nobody sends a request or a fault: it only waits for the cloud to rest.
      ...(sentAt !== undefined && (process !== OUTSIDE || choice?.fault === 'lost_messages') && { sentAt }),
      detail: detailOf(event, choice),
      action: choice ? printable(choiceText(choice)) : '',
      says: says.map(({ text }) => printable(text)),
      about: about.length > 0 ? about : subject,
    };
  });
}

function equipmentOf(host: Host): Equipment {
  const { numa, pci_devices = {}, traits = [], cpu_allocation_ratio, ram_allocation_ratio } = host;
  return {
    numa,
    ratios: { cpu: cpu_allocation_ratio, ram: ram_allocation_ratio },
    classes: Object.entries(furtherTotals(host)),
    devices: Object.entries(pci_devices),
    traits,
  };
}

/** In the words of the explanation. */
function marksIn({ violations }: Trace, races: ViewModel['races']): ViewModel['marks'] {
  const marks = new Map<number, Mark[]>(
    violations.map(({ step }) => [step, [{ kind: 'violation', text: 'violation' }]]),
  );
  for (const [step, words] of marksOf(races, 0)) {
    const own = [...new Set(words.split('; '))].map((text): Mark => ({ kind: 'race', text }));
    if (step > 0) marks.set(step, [...(marks.get(step) ?? []), ...own]);
  }
  return [...marks];
}

export function viewModelOf(trace: Trace): ViewModel {
  const { scenario, violations, diagnosis, events } = trace;
  const topology = resolveTopology(scenario);
  const takers = takersOf(trace);
  const processes = inLaneOrder(takers);
  const lanes = takers.map((taker) => processes.indexOf(taker));
  const steps = stepsOf(trace, lanes, topology.servers.keys());
  const races = (diagnosis?.needsRace ? diagnosis.races.slice(0, MOST_RACES) : []).filter(
    ({ first, second }) => Math.max(first, second) <= events.length,
  );
  const endings = endingsOf(trace);
  const unplaced = new Set(endings.filter(({ cause }) => cause === 'NoValidHost').map(({ name }) => name));
  return {
    title: printable(scenario.name),
    setting: printable(settingOf(scenario)),
    findings: findingsOf(trace),
    violations: violations.map((violation) => ({ ...violation, message: printable(violation.message) })),
    races,
    marks: marksIn(trace, races),
    checked: trace.properties.length,
    finished: trace.finished,
    hasMoves: topology.hasMoves,
    opensAt: trace.opensAtEnd ? events.length : (violations[0]?.step ?? Math.min(1, events.length)),
    lanes: processes.map(processName),
    servers: [...new Set([...steps.flatMap(({ about }) => about), ...endings.map(({ name }) => name)])],
    capacities: [...topology.hosts].map(([name, host]) => [name, capacityIn(topology.release, host)]),
    equipment: [...topology.hosts.values()]
      .filter(({ numa, resources, traits, pci_devices }) => numa ?? resources ?? traits ?? pci_devices)
      .map((host) => [host.name, equipmentOf(host)]),
    steps,
    decisions: decisionViewsOf(trace, unplaced),
    endings,
  };
}
