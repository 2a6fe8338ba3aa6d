import type { Command } from 'commander';
import { importScenario } from '../../import/import.ts';
import { readSources } from '../../import/sources.ts';
import { importText, writeImport } from '../../import/write.ts';
import { withPluginFlags } from '../flags.ts';
import { present, warn } from '../output.ts';

interface ImportFlags {
  readonly release?: string;
  readonly plugin?: readonly string[];
  readonly python?: string;
  readonly out?: string;
  readonly json?: boolean;
}

function importFiles(paths: string[], { release, plugin, python, out, json }: ImportFlags): void {
  const sources = readSources(paths);
  const imported = importScenario(sources, release, { plugins: plugin, python });
  const { scenario, warnings, assumptions } = imported;
  if (out !== undefined) {
    const inputs = [...sources.conf, ...sources.openstack].map(({ path }) => path);
    writeImport(out, importText(imported), inputs);
  }
  warn(warnings);
  present({ scenario, warnings, assumptions }, json, () =>
    out === undefined ? [importText(imported).slice(0, -1)] : [`Wrote ${out}.`, ...assumptions],
  );
}

export function importCommand(program: Command): void {
  withPluginFlags(program.command('import <file-or-folder...>'))
    .description('make a scenario from nova.conf and the output of "openstack" commands')
    .option('--release <name>', "the cloud's OpenStack release, such as yoga or 2024.1 (default: zed)")
    .option('-o, --out <file>', 'write the scenario to this file instead of standard output')
    .option('--json', 'print the scenario and the warnings as one JSON object')
    .action(importFiles);
}
