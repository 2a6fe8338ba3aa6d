import type { Command } from 'commander';
import { columns } from '../../base/layout.ts';
import { catalogueNames, cataloguePath, catalogueSummary } from '../../scenario/catalogue.ts';
import { openInput } from '../input.ts';
import { present } from '../output.ts';

export function listCommand(program: Command): void {
  program
    .command('list')
    .description('list the scenarios of the catalogue')
    .option('--json', 'print the result as one JSON object')
    .action(({ json }: { json?: boolean }) => {
      const scenarios = catalogueNames().map((name) => {
        const { release, expect } = openInput(cataloguePath(name), {}).scenario;
        return { name, release, expect, summary: catalogueSummary(name) };
      });
      present({ scenarios }, json, () => [
        ...columns(scenarios.map(({ name, release, summary }) => [name, release, summary])),
        '',
        'A name stands wherever a scenario file does: novarace check stuck-build',
      ]);
    });
}
