import { InputError } from '../base/errors.ts';
import { type OutputKind, readTextFile, writeOutput } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import { toScenario } from '../scenario/load.ts';
import { traceSchema } from './schema.ts';
import { TRACE_FORMAT, type Trace } from './trace.ts';

export const MAX_TRACE_BYTES = 400 * 1024 * 1024;
export const TRACE: OutputKind = { name: 'a trace', mark: /^\s*\{\s*"format"\s*:/ };

/** One choice or event a line, so that a trace reads and diffs well. */
export function traceText(trace: Trace): string {
  const members = Object.entries(trace).map(([key, value]) => {
    const isLong = (key === 'choices' || key === 'events') && value.length > 0;
    const text = isLong
      ? `[\n${(value as unknown[]).map((item) => `  ${JSON.stringify(item)}`).join(',\n')}\n]`
      : JSON.stringify(value, null, 2);
    return `"${key}": ${text}`.replace(/^/gm, '  ');
  });
  return `{\n${members.join(',\n')}\n}\n`;
}

export function writeTrace(path: string, trace: Trace): void {
  // Adding up first keeps the text within the longest string that Node can make.
  const parts: unknown[] = [trace.scenario, trace.outcome, ...trace.choices, ...trace.events];
  const leastBytes = parts.reduce((sum: number, part) => sum + JSON.stringify(part).length, 0);
  const text = leastBytes <= MAX_TRACE_BYTES ? traceText(trace) : undefined;
  if (text === undefined || Buffer.byteLength(text) > MAX_TRACE_BYTES) {
    const limit = `${MAX_TRACE_BYTES / 2 ** 20} MB`;
    throw new InputError(
      printable(
        `${path}: a trace of ${trace.choices.length} steps would pass the limit of ${limit}, so it was not written.`,
      ),
    );
  }
  writeOutput(path, TRACE, text);
}

export function parseJson(text: string, origin: string, expected: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    throw new InputError(printable(`${origin}${line}: ${expected} is JSON, and this is not: ${message}.`));
  }
}

/** Only the steps of such a trace tell whether a live cloud made it. No build had a last step of its own. */
function fromFormat1(trace: Trace): Trace {
  const { choices, scenario } = trace;
  const split = choices.filter(({ what }) => what === 'beginNetworking' || what === 'bury');
  const options = {
    driverErrors: choices.filter(({ fault }) => fault === 'driver_errors').length,
    interruptible: split.flatMap(({ to = '' }) => /\((.*)\)$/.exec(to)?.[1] ?? []),
    buildsEndAtOnce: true,
  };
  return { ...trace, scenario: { scheduler_cache: 'cold', ...scenario }, options };
}

/** Validates a trace. It opens no plugin and runs nothing. */
export function toTrace(value: unknown, origin: string): Trace {
  const refuse = (cause: string): never => {
    throw new InputError(printable(`${origin}: ${cause}.`));
  };
  const { format, scenario, plugins } = (value ?? {}) as Partial<Trace>;
  if (typeof format !== 'number') refuse('this is not a trace, since it has no "format" number');
  if (format !== 1 && format !== TRACE_FORMAT)
    refuse(`the trace has format ${format}, but this novarace reads formats 1 to ${TRACE_FORMAT}`);
  const issue = traceSchema.safeParse(value).error?.issues[0];
  if (issue) refuse(`${issue.path.join('.')}: ${issue.message}`);
  const { scenario: read } = toScenario(scenario, `${origin} (its scenario)`, {
    extraFilters: plugins?.filters,
    extraWeighers: plugins?.weighers,
    imported: (dotted) => (plugins?.python === undefined ? [] : [dotted]),
  });
  const trace = { ...(value as Trace), scenario: read };
  return format === 1 ? fromFormat1(trace) : trace;
}

/** Refuses a trace that does not begin where its scenario does. */
export function requireWhole({ dropped }: Trace, origin: string): void {
  if (dropped === undefined) return;
  const cause = `the cloud's record had dropped its first ${counted(dropped, 'step')}, so this trace cannot be run again`;
  throw new InputError(printable(`${origin}: ${cause}. "novarace view" draws it. Raise keepSteps to keep more.`));
}

export function readTrace(path: string): Trace {
  return toTrace(parseJson(readTextFile(path, MAX_TRACE_BYTES), path, 'a trace'), path);
}
