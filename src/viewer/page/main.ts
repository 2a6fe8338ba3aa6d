import { keepAddress, viewInAddress } from './address.ts';
import { legend, toolbar, transport } from './controls.ts';
import { decisionPanel } from './decision.ts';
import { Diagram } from './diagram.ts';
import { html } from './dom.ts';
import { endingLine, endingPanel } from './ending.ts';
import { hostsPanel, serversPanel } from './inventory.ts';
import { bindKeys } from './keys.ts';
import { run } from './run.ts';
import { State } from './state.ts';
import { explanationPanel, headline, stepPanel } from './story.ts';

const state = new State(viewInAddress());
const opening = run.violations.length > 0 ? [explanationPanel, endingPanel] : [endingPanel, explanationPanel];
const panels = [...opening, stepPanel, serversPanel, hostsPanel, decisionPanel].map((panel) => panel(state));
const main = html('main', '', html('aside', '', ...panels));
const origin = html('p', 'origin', html('b', '', 'novarace'), ` / ${run.title}`);

document.title = `${run.title} – novarace`;
document.body.append(
  html('header', '', html('div', '', origin, headline(state), endingLine(state)), toolbar(state)),
  main,
  html('footer', '', transport(state), html('div', 'hints', legend(), bindKeys(state))),
);
keepAddress(state);
// Last, because it fits itself to the room that the rest leaves.
new Diagram(state, main);
