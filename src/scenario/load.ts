import { parse } from 'node:path';
import { InputError } from '../base/errors.ts';
import { readTextFile } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { canonicalScenario, type Loaded, type LoadOptions } from './canonical.ts';
import { readDocument } from './document.ts';
import { LIMITS } from './limits.ts';
import { locateByPath, Problems, pathText } from './problems.ts';
import { membersOf } from './requests.ts';
import { stepSchema } from './schema.ts';
import { readSteps, writtenOut } from './steps.ts';
import type { Batch, Phase, RequestEntry, Scenario } from './types.ts';
import { validate } from './values.ts';

export type { Loaded, LoadOptions };

export function readScenario(path: string, options: LoadOptions = {}): Loaded {
  return readerOf(path)(options);
}

/** Opens the file once, since it may be a pipe. */
export function readerOf(path: string): (options: LoadOptions) => Loaded {
  const text = readTextFile(path, LIMITS.fileBytes);
  return (options) => parseScenario(text, path, options);
}

export function parseScenario(text: string, fileName: string, options: LoadOptions = {}): Loaded {
  if (Buffer.byteLength(text) > LIMITS.fileBytes) {
    throw new InputError(printable(`${fileName}: the file is larger than the limit of ${LIMITS.fileBytes} bytes.`));
  }
  const { value, locate } = readDocument(text, fileName);
  if (value === null) throw new InputError(printable(`${fileName}: the file is empty. A scenario needs hosts.`));
  if (typeof value === 'object' && 'format' in value && 'choices' in value) {
    throw new InputError(printable(`${fileName}: this is a trace, not a scenario. Use "novarace replay" on it.`));
  }
  const { dir, name } = parse(fileName);
  const defaultName = printable(name).trim().slice(0, LIMITS.nameLength);
  return canonicalScenario(value, { locate, directory: dir, defaultName }, options);
}

/** Validates an object. Errors start with `origin` and the path within the object. */
export function toScenario(value: unknown, origin: string, options: LoadOptions = {}): Loaded {
  return canonicalScenario(value, { locate: locateByPath(origin) }, options);
}

/** The step in its canonical spelling, or none if it is malformed. The names in it are not checked. */
export function requestsWrittenAs(value: unknown): Phase[] {
  const { data } = stepSchema.safeParse(value);
  return data ? [writtenOut(data)] : [];
}

/** Validates one more step after the scenario's own, and gives what it sets going. */
export function parseRequest(value: unknown, scenario: Scenario): (RequestEntry | Batch)[] {
  const problems = new Problems((path) => pathText(path) || 'step');
  const step = validate(stepSchema, value, [], problems);
  if (step === undefined) throw problems.failure();
  const added = scenario.steps.length;
  const steps = readSteps(
    scenario,
    [...scenario.steps, step],
    (index) => (index === added ? [] : ['steps', index]),
    problems,
  );
  problems.finish();
  return steps.slice(added).flatMap(membersOf);
}
