import { wrapped } from '../base/layout.ts';
import { printable } from '../base/printable.ts';
import type { Trace } from '../trace/trace.ts';
import { caption, type FoldedSequence, foldedSequence, shortened } from './folding.ts';
import { type DrawnStep, titleOf } from './sequence.ts';

export const MERMAID_SIGNATURE = 'sequenceDiagram\n  %% Made by novarace\n';

/** Mermaid's default `maxTextSize`. It draws an error in place of anything longer. */
const MOST_CHARACTERS = 50_000;
const MOST_STEPS = 100;
const MOST_LANES = 16;
// Translucent, to suit light and dark themes.
const VIOLATION_COLOUR = 'rgba(220, 50, 47, 0.25)';
const RACE_COLOUR = 'rgba(255, 170, 0, 0.25)';

/** Mermaid gives meaning to most punctuation somewhere, so all but a few marks become character codes. */
function escaped(text: string): string {
  return text.replace(/[^\p{L}\p{N} .,'()=_-]/gu, (character) => `#${character.codePointAt(0)};`);
}

function label(text: string, width = 48): string {
  return wrapped(printable(shortened(text, 400)), '', width)
    .map(escaped)
    .join('<br/>');
}

function stepLines(step: DrawnStep): string[] {
  const { number, from, to, isLost, races, violations } = step;
  const note = (text: string): string => `Note over p${to}: ${label(text)}`;
  const text = `${number}. ${caption(step)}`;
  const lines = [
    from === to ? note(text) : `p${from}${isLost ? '-x' : '->>'}p${to}: ${label(text)}`,
    ...races.map((race) => note(`RACE: ${race}`)),
    ...violations.map((violation) => note(`VIOLATION of ${violation}`)),
  ];
  if (lines.length === 1) return lines;
  return [`rect ${violations.length > 0 ? VIOLATION_COLOUR : RACE_COLOUR}`, ...lines.map((line) => `  ${line}`), 'end'];
}

function diagram(title: string, { lanes, steps, omissions }: FoldedSequence): string {
  // A note needs a lane to stand on, even in a run of no steps.
  const names = lanes.length > 0 ? lanes : ['outside'];
  const banner = (text: string): string => `Note over p0,p${names.length - 1}: ${label(text, 100)}`;
  const lines = [
    ...names.map((name, lane) => `participant p${lane} as ${label(name.trim() || 'unnamed')}`),
    banner(title),
    ...steps.flatMap(stepLines),
    ...(omissions.length > 0 ? [banner(omissions.join(' '))] : []),
  ];
  return MERMAID_SIGNATURE + lines.map((line) => `  ${line}\n`).join('');
}

export function renderMermaid(trace: Trace): string {
  for (let steps = MOST_STEPS; ; steps = Math.floor(steps / 2)) {
    const text = diagram(titleOf(trace), foldedSequence(trace, { steps, lanes: MOST_LANES }));
    if (text.length <= MOST_CHARACTERS) return text;
  }
}
