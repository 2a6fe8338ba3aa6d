// The causes of a violation, and what their fixes do to its run.

import { OPTION_ROWS } from '../nova/options.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { hasMoves } from '../scenario/requests.ts';
import type { Diagnosis, OtherRace, Trace, TurningPoint } from '../trace/trace.ts';

/** Settings that cure a run together. Most often there is one. */
type Fix = Diagnosis['cures'];

/** What goes wrong unless a quirk or option is changed. */
const CAUSES = new Map<string, string | undefined>([
  ...QUIRK_ROWS.map(({ name, cause }) => [name, cause] as const),
  ...OPTION_ROWS.map(({ section, name, safe }) => [`${section}.${name}`, safe?.cause] as const),
]);

const pointOf = ({ turningPoints }: Diagnosis, setting: string | undefined): TurningPoint | undefined =>
  turningPoints?.find((point) => point.setting === setting);

const otherRaceOf = ({ otherRaces }: Diagnosis, [first]: Fix): OtherRace | undefined =>
  otherRaces?.find(({ despite }) => despite[0] === first?.setting);

const MOST_CAUSES_OF_A_MOVE = 2;

/**
 * The fixes whose causes are told, and the rest. A move is cured by any fix that turns it aside early enough, so only
 * those that act last are told. Of two that act at one step, the one that leaves no other race stands for both.
 */
function sortedFixes({ scenario }: Trace, diagnosis: Diagnosis): { told: Fix[]; others: Fix[] } {
  // A plain defect is a likelier cause than a policy, which has named values.
  const singly = diagnosis.cures.toSorted(
    (a, b) => Number(typeof a.value === 'string') - Number(typeof b.value === 'string'),
  );
  const fixes = [...singly.map((cure) => [cure]), ...(diagnosis.jointCure ? [diagnosis.jointCure] : [])];
  const actsAt = ([first]: Fix): number => pointOf(diagnosis, first?.setting)?.step ?? 0;
  const isOutdone = (fix: Fix): boolean =>
    otherRaceOf(diagnosis, fix) !== undefined &&
    fixes.some((other) => actsAt(other) === actsAt(fix) && !otherRaceOf(diagnosis, other));
  const acting = fixes.filter((fix) => actsAt(fix) > 0 && !isOutdone(fix)).sort((a, b) => actsAt(a) - actsAt(b));
  if (acting.length === 0 || !hasMoves(scenario)) return { told: fixes, others: [] };
  const told = acting.slice(-MOST_CAUSES_OF_A_MOVE);
  return { told, others: fixes.filter((fix) => !told.includes(fix)) };
}

/** The steps at which the told causes show. */
export const causeSteps = (trace: Trace, diagnosis: Diagnosis): number[] =>
  sortedFixes(trace, diagnosis).told.flatMap((fix) =>
    fix.flatMap(({ setting }) => pointOf(diagnosis, setting)?.step ?? []),
  );

function flagsOf(fix: Fix): string {
  const flags = fix.map(({ setting, value }) => `${setting.includes('.') ? '--set' : '--quirk'} ${setting}=${value}`);
  return `${flags.join(' ')}${flags.length > 1 ? ' together' : ''}`;
}

function otherRaceText(other: OtherRace | undefined): string {
  if (!other) return '';
  return `, but another run still violates it${other.cure.length > 0 ? `, and needs ${flagsOf(other.cure)} too` : ''}`;
}

function changeText({ setting, step, does }: TurningPoint): string {
  const effect = QUIRK_ROWS.find(({ name }) => name === setting)?.withFix;
  return `${effect ? `${effect} ` : ''}The run then differs from step ${step} on${does === undefined ? '' : `: ${does}`}.`;
}

export function cureLines(trace: Trace, diagnosis: Diagnosis): string[] {
  const { told, others } = sortedFixes(trace, diagnosis);
  const where = trace.nova ? ' in the model' : '';
  const linesOf = (fix: Fix): string[] => [
    ...fix.map(({ setting }) => `Cause: ${CAUSES.get(setting) ?? setting}.`),
    [
      `Fix${where}: with ${flagsOf(fix)} the property holds in this run${otherRaceText(otherRaceOf(diagnosis, fix))}.`,
      ...fix.flatMap(({ setting }) => pointOf(diagnosis, setting) ?? []).map(changeText),
    ].join(' '),
  ];
  const rest = `Other fixes${where} that cure this run too: ${others.map(flagsOf).join(', or ')}.`;
  return [...told.flatMap(linesOf), ...(others.length > 0 ? [rest] : [])];
}
