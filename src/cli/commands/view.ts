import { join, parse } from 'node:path';
import { type Command, Option } from 'commander';
import { InputError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { traceWarnings } from '../../cloud/open.ts';
import { readTrace } from '../../trace/file.ts';
import { formatFor, renderView, VIEW_FORMATS, type ViewFormat, writeView } from '../../viewer/formats.ts';
import { inconsistencyIn } from '../../viewer/validate.ts';
import { print, warn } from '../output.ts';

interface ViewFlags {
  readonly format?: ViewFormat;
  readonly out?: string;
}

function pageBeside(tracePath: string): string {
  const { dir, name } = parse(tracePath);
  // A trace that came down a pipe has no folder to write in.
  return /^\/(dev|proc)(\/|$)/.test(dir) ? 'trace.html' : join(dir, `${name}.html`);
}

function view(path: string, { out, format = formatFor(out ?? '') }: ViewFlags): void {
  const trace = readTrace(path);
  const cause = inconsistencyIn(trace);
  if (cause) throw new InputError(printable(`${path}: the trace is damaged: ${cause}.`));
  warn(traceWarnings(trace, path));
  if (out !== undefined) {
    writeView(trace, format, out, path);
  } else if (format === 'html' && process.stdout.isTTY) {
    const page = pageBeside(path);
    writeView(trace, format, page);
    print([page]);
  } else {
    process.stdout.write(renderView(trace, format, path));
  }
}

export function viewCommand(program: Command): void {
  program
    .command('view <trace>')
    .description('draw a saved trace as a web page or a diagram, or write it as a test for Nova')
    .addOption(new Option('--format <format>', "by default from --out's extension, or else html").choices(VIEW_FORMATS))
    .option('-o, --out <file>', 'write to this file instead of standard output')
    .action(view);
}
