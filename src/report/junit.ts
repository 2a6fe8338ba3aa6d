import type { OutputKind } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { counted, markupText } from '../base/words.ts';
import { whyNoProof } from './no-proof.ts';

/** The part of a check's report that JUnit shows. */
interface Checked {
  readonly scenario: string;
  readonly verdict: string;
  readonly no_verdict: string | null;
  readonly unexercised: readonly { readonly property: string; readonly reason: string }[];
  readonly assumptions?: readonly string[];
  readonly seed: number;
  readonly runs: number;
  readonly seconds: number;
  readonly properties: readonly string[];
  readonly violations: readonly {
    readonly property: string;
    readonly message: string;
    readonly expected: boolean;
    readonly explanation: string;
  }[];
  readonly missing: readonly string[];
  readonly nova?: string;
  readonly breakdown?: string;
  readonly interrupted?: boolean;
  readonly exhaustive?: {
    readonly complete: boolean;
    readonly stopped_by?: string | null;
    readonly bounds?: string;
    readonly preemptions?: number;
  };
}

interface Case {
  readonly name: string;
  readonly problem?: {
    readonly tag: 'failure' | 'error' | 'skipped';
    readonly type?: string;
    readonly message: string;
  };
  readonly text: string;
}

type Attributes = Readonly<Record<string, string | number>>;

/** What XML cannot hold even as a reference, beyond the control characters that `printable` spells out. */
const NOT_XML = /[\p{Cs}\uFFFE\uFFFF]/gu;

function escaped(line: string): string {
  return markupText(printable(line).replace(NOT_XML, '\uFFFD'));
}

function element(tag: string, attributes: Attributes, content = ''): string {
  const pairs = Object.entries(attributes).map(([name, value]) => ` ${name}="${escaped(String(value))}"`);
  return `<${tag}${pairs.join('')}>${content}</${tag}>`;
}

function block(children: readonly string[]): string {
  return `\n${children.join('\n')}\n`;
}

function caseElement(classname: string, { name, problem, text }: Case, seconds: number): string {
  const body = text.split('\n').map(escaped).join('\n');
  const content = problem
    ? element(problem.tag, { ...(problem.type && { type: problem.type }), message: problem.message }, body)
    : element('system-out', {}, body);
  return element('testcase', { classname, name, time: seconds.toFixed(3) }, content);
}

function documentOf(scenario: string, cases: readonly Case[], seconds: number, facts: Attributes): string {
  const countOf = (tag: string): number => cases.filter(({ problem }) => problem?.tag === tag).length;
  const totals = {
    tests: cases.length,
    failures: countOf('failure'),
    errors: countOf('error'),
    time: seconds.toFixed(3),
  };
  const properties = Object.entries(facts).map(([name, value]) => element('property', { name, value }));
  // One search checks every property, so they share its time.
  const children = cases.map((each) => caseElement(scenario, each, seconds / cases.length));
  const suite = element(
    'testsuite',
    // Jenkins's schema has `skipped` here, and not on the outer element.
    { name: scenario, ...totals, skipped: countOf('skipped') },
    block([element('properties', {}, block(properties)), ...children]),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: 'novarace', ...totals }, block([suite]))}\n`;
}

function caseFor(name: string, report: Checked): Case {
  const { violations, missing, runs, seed, interrupted, breakdown, exhaustive, no_verdict, unexercised } = report;
  const search = exhaustive ? counted(runs, 'final state') : `${counted(runs, 'run')} with seed ${seed}`;
  const violation = violations.find(({ property }) => property === name);
  if (violation) {
    const { expected, message, explanation } = violation;
    const text = `${explanation}\n\nSearched ${search}.`;
    if (expected) return { name, text: `Violated, as the scenario expects.\n\n${text}` };
    return { name, text, problem: { tag: 'failure', type: 'violation', message } };
  }
  if (no_verdict || interrupted || breakdown || exhaustive?.stopped_by) {
    const message = no_verdict ?? breakdown ?? 'the search was stopped before it was complete';
    return { name, text: `No verdict: ${message}.`, problem: { tag: 'error', type: 'no-verdict', message } };
  }
  const idle = unexercised.find(({ property }) => property === name);
  if (idle && !missing.includes(name)) {
    const message = `nothing to act on: ${idle.reason}`;
    return { name, text: `There was ${message}.`, problem: { tag: 'skipped', message } };
  }
  const text = exhaustive?.complete
    ? `No violation exists: the search covered every order${exhaustive.bounds ? `, within these bounds: ${exhaustive.bounds}` : ''}.`
    : `No violation found in ${search}. ${whyNoProof(exhaustive)}, so this is no proof.`;
  if (!missing.includes(name)) return { name, text };
  const message = `expected a violation of ${name}, but found none`;
  return { name, text, problem: { tag: 'failure', type: 'missing-violation', message } };
}

/** One case for each property that was checked. */
export function junitOfReport(report: Checked): string {
  const { scenario, properties, seconds, verdict, seed, runs, nova, assumptions = [] } = report;
  const cases = properties.map((name) => caseFor(name, report));
  return documentOf(scenario, cases, seconds, {
    verdict,
    seed,
    runs,
    ...(nova && { nova }),
    ...(assumptions.length > 0 && { assumptions: assumptions.join(' ') }),
  });
}

/** A search that broke off says nothing of any property, so it is a single case. */
export function junitOfError(scenario: string, { name: type, message: text }: Error): string {
  const [message = ''] = text.split('\n');
  return documentOf(scenario, [{ name: 'check', text, problem: { tag: 'error', type, message } }], 0, {
    verdict: 'none',
  });
}

export const JUNIT: OutputKind = { name: 'a JUnit XML report', mark: /^\s*(<[?!][^>]*>\s*)*<testsuites?[\s/>]/ };
