// Keeps the generated tables current. `npx vitest run test/docs --update` rewrites what stands between a table's markers.

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { catalogueNames, cataloguePath, catalogueSummary } from '../../src/scenario/catalogue.ts';
import { parseScenario } from '../../src/scenario/load.ts';
import { ROOT, read } from './pages.ts';

const GENERATED = /(?<=^<!-- generated: (\w+) -->\n)[\s\S]*?(?=^<!-- end -->$)/gm;

const code = (text) => `\`${text}\``;
const codes = (texts) => texts.map(code).join(', ');

function markdown([heading, ...rows]) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
  return [heading, heading.map(() => '---'), ...rows].map(line).join('');
}

function catalogue() {
  const rows = catalogueNames().map((name) => {
    const text = read(cataloguePath(name));
    const { scenario } = parseScenario(text, name);
    const report = /^# Report: (\S+)$/m.exec(text)?.[1];
    return [
      `[${code(name)}](../scenarios/${name}.yaml)`,
      scenario.release,
      catalogueSummary(name) + (report ? ` ([Report](${report}))` : ''),
      codes(scenario.expect) || 'Nothing',
    ];
  });
  return [['Name', 'Release', 'Shows', 'Violates'], ...rows];
}

const TABLES = {
  'docs/catalogue.md': { catalogue },
};

it.each(Object.entries(TABLES))('keeps the tables of %s current', async (page, tables) => {
  const text = read(join(ROOT, page));
  expect([...text.matchAll(GENERATED)].map(([, name]) => name)).toEqual(Object.keys(tables));
  await expect(text.replace(GENERATED, (_, name) => markdown(tables[name]()))).toMatchFileSnapshot(join(ROOT, page));
});
