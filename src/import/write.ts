import { Document, isCollection, visit } from 'yaml';
import { type SignedKind, signed, writeOutput } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import type { ScenarioInput } from '../scenario/types.ts';
import { exampleBurst } from './example.ts';

export interface Imported {
  readonly scenario: ScenarioInput;
  readonly assumptions: readonly string[];
  readonly warnings: readonly string[];
}

const IMPORT: SignedKind = {
  name: 'an earlier import',
  mark: '# Written by "novarace import", which will not replace this file once it is edited. Checksum: ',
  whenEdited: 'this file was edited after it was imported',
};
const SHOWN_WARNINGS = 50;

export const isImport = (text: string): boolean => text.startsWith(IMPORT.mark);

/** YAML lines, with each collection at `flowDepth` on one line. */
function yamlLines(value: object, flowDepth: number): string[] {
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Collection(_, node, path) {
      if (path.filter(isCollection).length >= flowDepth) node.flow = true;
    },
    Scalar(_, node) {
      // Only within double quotes do the escapes of `printable` mean the characters again.
      const text = node.value;
      if (typeof text === 'string' && (printable(text) !== text || text === '<<')) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }).trimEnd().split('\n');
}

function commentLines(title: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : ['#', `# ${title}`, ...items.map((item) => `# - ${item}`)];
}

export function importText({ scenario, assumptions, warnings }: Imported): string {
  const hidden = warnings.length - SHOWN_WARNINGS;
  const parts = Object.entries(scenario).filter(([, value]) => Object.keys(value ?? {}).length > 0);
  const lines = [
    ...commentLines('Assumed:', assumptions),
    ...commentLines('Warnings:', [
      ...warnings.slice(0, SHOWN_WARNINGS),
      ...(hidden > 0 ? [`And ${hidden} more.`] : []),
    ]),
    ...parts.flatMap(([key, value]) => ['', ...yamlLines({ [key]: value }, key.endsWith('config') ? 4 : 2)]),
    '',
    '# Uncomment the last line to boot three servers at once. To keep them apart, add "group: NAME" to it, and',
    '# "NAME: { policy: anti-affinity }" under the key "groups".',
    'steps:',
    `#  - ${yamlLines(exampleBurst(scenario), 0).join(' ')}`,
  ];
  return signed(IMPORT, lines.map((line) => `${printable(line)}\n`).join(''));
}

/** Replaces only an earlier import that nobody has changed. */
export function writeImport(path: string, text: string, inputs: readonly string[]): void {
  writeOutput(path, IMPORT, text, inputs);
}
