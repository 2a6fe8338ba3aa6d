import type { OutputKind } from '../base/files.ts';
import { markupText } from '../base/words.ts';
import type { SimulationCell } from './cells.ts';
import { amountText, estimateIn, estimateText, type MeasureStyle, measuresIn } from './measures.ts';
import { settingText } from './settings.ts';
import type { SimulationReport } from './simulate.ts';
import { methodOf, namesIn, notesOf, rowsOf } from './tables.ts';

const GENERATOR = '<meta name="generator" content="novarace simulate">';

const STYLE = `
:root { color-scheme: light dark; --bar: light-dark(#9db4d6, #4a6590); --best: light-dark(#4fae7f, #3d9468); --rule: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
.verdict { font-size: 1.1rem; border-left: 4px solid var(--best); padding: 0.3rem 0.8rem; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); gap: 1.5rem 3rem; margin: 2rem 0; }
figure { margin: 0; }
figcaption { font-weight: 600; border-bottom: 1px solid var(--rule); margin-bottom: 0.4rem; }
figcaption::first-letter { text-transform: uppercase; }
.label { display: flex; justify-content: space-between; gap: 1rem; font-size: 13px; font-variant-numeric: tabular-nums; }
.label span:last-child { flex: none; max-width: 60%; text-align: right; }
svg { display: block; margin-bottom: 0.4rem; background: #8881; }
rect { fill: var(--bar); } .best rect { fill: var(--best); }
svg rect.unavoidable { fill: #888; }
line { stroke: currentColor; stroke-width: 1.5; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: 0.2rem 1.5rem 0.2rem 0; border-bottom: 1px solid var(--rule); }
tbody th { font-weight: normal; min-width: 8em; }
tbody th.part { padding-left: 1em; }
td { overflow-wrap: normal; }
small { display: block; opacity: 0.7; }
@media (max-width: 40rem) { table { font-size: 12px; } th, td { padding-right: 0.5rem; } }`;

/** A bar for each setting, with its confidence interval as a whisker. */
function chart(style: MeasureStyle, { cells, comparison }: SimulationReport): string {
  const top =
    Math.max(
      ...cells.map((cell) => estimateIn(cell, style.measure).high ?? estimateIn(cell, style.measure).value ?? 0),
    ) * 1.05 || 1;
  const at = (amount: number | null): string => `${((100 * (amount ?? 0)) / top).toFixed(2)}%`;
  const hasUnavoidable = style.measure === 'failure_rate' && cells.some(({ unavoidable }) => unavoidable > 0);
  const key = hasUnavoidable ? '<small>The grey part fails in any order of the requests.</small>' : '';
  const bar = (cell: SimulationCell): string => {
    const { value, low, high } = estimateIn(cell, style.measure);
    const ticks = [low, high].map((end) => `<line x1="${at(end)}" x2="${at(end)}" y1="3" y2="13"/>`).join('');
    const whisker =
      low === null || low === high ? '' : `<line x1="${at(low)}" x2="${at(high)}" y1="8" y2="8"/>${ticks}`;
    const isBest = comparison?.beyond_noise && settingText(comparison.best) === settingText(cell.vary);
    const forced = hasUnavoidable
      ? `<rect class="unavoidable" width="${at(cell.unavoidable / cell.servers)}" height="16"/>`
      : '';
    return `<div class="label"><span>${markupText(settingText(cell.vary))}${isBest ? ` <b>(${cells.every(({ unavoidable }) => unavoidable > 0) ? 'least harm' : 'best overall'})</b>` : ''}</span><span>${estimateText(estimateIn(cell, style.measure), style)}</span></div>
<svg width="100%" height="16" aria-hidden="true"${isBest ? ' class="best"' : ''}><rect width="${at(value)}" height="16"/>${forced}${whisker}</svg>`;
  };
  return `<figure><figcaption>${markupText(style.title)}</figcaption>\n${cells.map(bar).join('\n')}${key}</figure>`;
}

/** Puts the interval under its figure, so that more settings fit side by side. */
function stacked(figure: string): string {
  return figure.replace(/ (\(.*\))$/, ' <small>$1</small>');
}

function table({ cells }: SimulationReport): string {
  const rows = rowsOf(cells).map((row) => row.map(markupText));
  const settings = namesIn(cells, 'vary').length;
  const head = rows.slice(0, settings).map((row) => `<tr><th>${row.join('</th><th>')}</th></tr>`);
  const body = rows
    .slice(settings)
    .map(
      ([title, ...row]) =>
        `<tr><th scope="row"${title?.startsWith(' ') ? ' class="part"' : ''}>${title}</th><td>${row.map(stacked).join('</td><td>')}</td></tr>`,
    );
  return `<div class="scroll" tabindex="0" role="region" aria-label="All figures"><table><thead>${head.join('\n')}</thead><tbody>${body.join('\n')}</tbody></table></div>`;
}

/** One page that needs no script and no network. */
export function simulationPage(report: SimulationReport): string {
  const notes = notesOf(report).map(
    (note) => `<p${note === report.comparison?.summary ? ' class="verdict"' : ''}>${markupText(note)}</p>`,
  );
  // A measure that reads as zero throughout would draw only whiskers, or magnify noise. The table has it.
  const charted = measuresIn(report.cells).filter(({ measure, unit }) =>
    report.cells.some((cell) => Number(amountText(estimateIn(cell, measure).value ?? 0, unit))),
  );
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8">${GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${markupText(report.scenario)}: simulation</title><style>${STYLE}</style></head>
<body><h1>${markupText(report.scenario)}</h1><p>${markupText(methodOf(report))}</p>
${notes.join('\n')}
<div class="charts">${charted.map((style) => chart(style, report)).join('\n')}</div>
${table(report)}</body></html>
`;
}

export const SIMULATION_PAGE: OutputKind = { name: "a simulation's page", mark: new RegExp(GENERATOR) };
