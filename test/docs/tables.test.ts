// Keeps the generated tables current. `npx vitest run test/docs --update` rewrites what stands between a table's markers.

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { quirkOf, readEvidence } from '../../properties/suites/evidence-record.ts';
import { DEBIAN_RELEASES } from '../../src/bridge/debian.ts';
import { ASSUMPTIONS } from '../../src/nova/assumptions.ts';
import { CHANGES } from '../../src/nova/changes.ts';
import { FILTER_VERSIONS, WEIGHER_VERSIONS } from '../../src/nova/classes.ts';
import { OPTION_ROWS } from '../../src/nova/options.ts';
import { QUIRK_ROWS } from '../../src/nova/quirks.ts';
import { namesIn, UNMODELLED } from '../../src/nova/unmodelled.ts';
import { KINDS } from '../../src/nova/unmodelled-row.ts';
import { COMMANDS } from '../../src/repl/commands.ts';
import { catalogueNames, cataloguePath, catalogueSummary } from '../../src/scenario/catalogue.ts';
import { parseScenario } from '../../src/scenario/load.ts';
import { requestsOf, requestText } from '../../src/scenario/requests.ts';
import { keysOf, VERB_NAMES, verbRow } from '../../src/scenario/verbs.ts';
import { ROOT, read } from './pages.ts';

const GENERATED = /(?<=^<!-- generated: (\w+) -->\n)[\s\S]*?(?=^<!-- end -->$)/gm;

const code = (text) => `\`${text}\``;
const sentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}.`;
const bullets = (items) => items.map((item) => `- ${item}\n`).join('');
const codes = (texts) => texts.map(code).join(', ');

const firsts = (landed) => [landed].flat().join(' / ');

function versions({ from, until } = {}) {
  if (from === undefined) return until === undefined ? 'All' : `Before ${firsts(until)}`;
  return `From ${firsts(from)}${until === undefined ? '' : `, before ${firsts(until)}`}`;
}

function table(heading, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return [heading, heading.map(() => '---'), ...rows].map(line).join('');
}

function evidenceText({ property, statuses }) {
  const shown = statuses.filter((status) => status === 'reproduced').length;
  if (shown === 0) return statuses.includes('fixed') ? 'Not seen' : 'Diverged';
  return `${property === null ? 'Same outcome' : 'Reproduced'} ${shown}/${statuses.length}`;
}

function evidenceCell(rows) {
  const texts = new Set(rows.map(evidenceText));
  return texts.size === 1 ? [...texts][0] : rows.map((row) => `${code(row.property)}: ${evidenceText(row)}`).join('. ');
}

function catalogue() {
  const evidence = readEvidence();
  const releases = DEBIAN_RELEASES.map(({ name }) => name);
  const rows = catalogueNames().map((name) => {
    const text = read(cataloguePath(name));
    const { scenario } = parseScenario(text, name);
    const report = /^# Report: (\S+)$/m.exec(text)?.[1];
    return [
      `[${code(name)}](../scenarios/${name}.yaml)`,
      scenario.release,
      catalogueSummary(name) + (report ? ` ([Report](${report}))` : ''),
      codes(scenario.expect) || 'Nothing',
      ...releases.map((release) =>
        evidenceCell(evidence.filter((row) => row.entry === name && row.release === release)),
      ),
    ];
  });
  return table(['Name', 'Release', 'Shows', 'Violates', ...releases.map((release) => `On ${release}`)], rows);
}

function defectSection(name, evidence) {
  const text = read(cataloguePath(name));
  const { scenario } = parseScenario(text, name);
  const quirk = quirkOf(name);
  const shown = evidence.filter((row) => row.entry === name && row.statuses.includes('reproduced'));
  if (!quirk || !shown.some(({ release }) => release === '2025.1')) return [];
  const story = text.match(/^# (?!Quirk:|Report:).*/gm).map((line) => line.slice(2));
  const report = /^# Report: (\S+)$/m.exec(text)?.[1];
  const steps = scenario.steps.map((step) => requestsOf(step).map(requestText).map(code).join(' beside '));
  const faults = Object.keys(scenario.faults).map((fault) => `, with one of ${code(fault)}`);
  const servers = scenario.servers.map((each) => `${each.name} on ${each.host}`).join(' and ');
  const policy = scenario.groups.g ? `, in an ${scenario.groups.g.policy} group` : '';
  const releases = DEBIAN_RELEASES.map((each) => each.name).filter((each) => shown.some((row) => row.release === each));
  const facts = [
    `Versions: ${quirk.presentIn.map(versions).join('. ')}. The scenario was reproduced on ${codes(releases)}.`,
    `Steps: ${servers && `Start with ${servers}${policy}. `}Send ${steps.join(', then ')}${faults.join('')}.`,
    `Harm: It violates ${codes(scenario.expect)}.`,
    `Fix (${code(quirk.name)}): ${quirk.withFix}`,
    ...(report ? [`Report: <${report}>`] : []),
  ];
  return `## [${code(name)}](../scenarios/${name}.yaml)\n\n${story.join(' ')}\n\n${bullets(facts)}`;
}

function defects() {
  const evidence = readEvidence();
  return catalogueNames()
    .flatMap((name) => defectSection(name, evidence))
    .join('\n');
}

function quirks() {
  const rows = QUIRK_ROWS.map(({ name, presentIn, actsIn, cause, withFix, evidence }) => [
    code(name),
    presentIn.map((each) => versions(each) + (each.value === true ? '' : `: ${code(each.value)}`)).join('. '),
    versions(actsIn),
    sentence(cause),
    withFix,
    { run: 'Run', source: 'Source' }[evidence],
  ]);
  const notes = QUIRK_ROWS.flatMap(({ name, note }) => (note ? `${code(name)}: ${note}` : []));
  return `${table(['Quirk', 'On in', 'Acts in', 'What Nova does', 'With the fix', 'Evidence'], rows)}\n${bullets(notes)}`;
}

function changes() {
  return table(
    ['From', 'What Nova does'],
    Object.values(CHANGES).map(({ from, meaning }) => [firsts(from), meaning]),
  );
}

function assumptions() {
  return table(
    ['Versions', 'Nova is assumed'],
    ASSUMPTIONS.map((row) => [versions(row), row.assumed]),
  );
}

function classes() {
  const rows = Object.entries({ ...FILTER_VERSIONS, ...WEIGHER_VERSIONS });
  return table(
    ['Filter or weigher', 'Versions'],
    rows.map(([name, row]) => [code(name), versions(row)]),
  );
}

function options() {
  const shown = (value) => (value === null || value.length === 0 ? 'None' : codes([value].flat()));
  const exceptions = ({ defaultIn = [] }) => defaultIn.map((each) => [versions(each), each.value]);
  const defaultOf = (row) =>
    [shown(row.default), ...exceptions(row).map(([when, value]) => `${when}: ${shown(value)}`)].join('. ');
  const cellsOf = (row) => [
    code(row.name),
    row.meaning,
    row.type === 'list' ? (row.novaDefault ? 'All' : 'See below') : defaultOf(row),
    versions(row.actsIn),
  ];
  const tables = [...new Set(OPTION_ROWS.map(({ section }) => section))].map((section) => {
    const rows = OPTION_ROWS.filter((row) => row.section === section);
    const lists = rows
      .filter(({ type, novaDefault }) => type === 'list' && !novaDefault)
      .flatMap((row) => [
        `The default of ${code(row.name)} is ${shown(row.default)}.`,
        ...exceptions(row)
          .reverse()
          .map(([when, value]) => `${when} it is ${shown(value)}.`),
      ]);
    const text = table([code(`[${section}]`), 'Meaning', 'Default', 'Acts in'], rows.map(cellsOf));
    return lists.length > 0 ? `${text}\n${bullets(lists)}` : text;
  });
  return tables.join('\n');
}

function verbs() {
  const rows = VERB_NAMES.map((verb) => {
    const { target, help } = verbRow(verb);
    const keys = keysOf(verb).map(([key, { required }]) => code(key) + (required ? ' (required)' : ''));
    return [
      code(`${verb}: ${target === 'new server' ? 'NAME' : target.toUpperCase()}`),
      sentence(help),
      keys.join(', '),
    ];
  });
  return table(['Request', 'Meaning', 'Further keys'], rows);
}

function requestCommands() {
  const rows = VERB_NAMES.map((verb) => [code(`${verb} ${COMMANDS.get(verb).usage}`), sentence(verbRow(verb).help)]);
  return table(['Command', 'Use it to'], rows);
}

function unmodelled() {
  const rows = UNMODELLED.map((row) => [
    KINDS.filter((kind) => row.names[kind])
      .map((kind) => `${sentence(kind).slice(0, -1)} ${codes(namesIn(row, kind))}`)
      .join('. '),
    [row.when, row.needs && `with ${/^(moves|live migrations)$/.test(row.needs) ? row.needs : code(row.needs)}`]
      .filter(Boolean)
      .join(', '),
    versions(row),
    row.cause,
  ]);
  return table(['Name', 'Only if', 'Versions', 'What Nova does'], rows);
}

const TABLES = {
  'docs/repl.md': { requestCommands },
  'docs/model.md': { changes, assumptions, quirks },
  'docs/scenarios.md': { verbs, options, classes, unmodelled },
  'docs/catalogue.md': { catalogue },
  'docs/open-defects.md': { defects },
};

it.each(Object.entries(TABLES))('keeps the tables of %s current', async (page, tables) => {
  const text = read(join(ROOT, page));
  expect([...text.matchAll(GENERATED)].map(([, name]) => name)).toEqual(Object.keys(tables));
  await expect(text.replace(GENERATED, (_, name) => `\n${tables[name]()}\n`)).toMatchFileSnapshot(join(ROOT, page));
});
