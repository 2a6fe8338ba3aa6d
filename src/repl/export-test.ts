import { dirname, relative, resolve, sep } from 'node:path';
import { type SignedKind, signed, writeOutput } from '../base/files.ts';
import { traceText } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';

const TEST: SignedKind = {
  name: 'an exported test',
  mark: '// Exported from the novarace REPL, which will not replace this file once it is edited. Checksum: ',
  whenEdited: 'this test has been edited since it was exported',
};

/** JSON as source code, in which a plain `__proto__` key would set the prototype. */
const asSource = (json: string): string => json.trimEnd().replaceAll('"__proto__":', '["__proto__"]:');

function pluginsOption({ plugins }: Trace, path: string): string {
  if (!plugins) return '';
  const beside = plugins.files.map((file) => relative(dirname(resolve(path)), file).replaceAll(sep, '/'));
  const paths = beside.map((file) => `join(import.meta.dirname, ${JSON.stringify(file)})`);
  const python = plugins.python === undefined ? '' : `, python: ${JSON.stringify(plugins.python)}`;
  const lacksObjects = paths.length === 0 && (plugins.objects || !python);
  return `, { plugins: [${lacksObjects ? '/* Put your plugin objects here. */' : paths.join(', ')}]${python} }`;
}

function testSource(trace: Trace, path: string): string {
  const isTyped = /\.[cm]?ts$/.test(path);
  const violated = trace.violations.map(({ property }) => property);
  const title = `${trace.scenario.name}: ${violated.length > 0 ? `this order violates ${violated.join(', ')}` : 'this order ends as recorded'}`;
  // A replay compares only what each step said.
  const events = trace.events.map(({ process, says }) => ({ process, says }));
  return `${trace.plugins?.files.length ? "import { join } from 'node:path';\n" : ''}import { replay${isTyped ? ', type Trace' : ''} } from 'novarace';
import { expect, test } from 'vitest';

test(${JSON.stringify(title)}, async () => {
  const report = await replay(trace${pluginsOption(trace, path)});
${violated.length > 0 ? "  // Once the race is closed, expect 'fixed' here and drop the line after it.\n" : ''}  expect(report.status).toBe('reproduced');
  expect(report.outcome.servers).toEqual(${asSource(JSON.stringify(trace.outcome.servers, null, 2)).replaceAll('\n', '\n  ')});
});

const trace${isTyped ? ': Trace' : ''} = ${asSource(traceText({ ...trace, events }))};
`;
}

export function writeTest(trace: Trace, path: string): void {
  writeOutput(path, TEST, signed(TEST, testSource(trace, path)));
}
