import { printable } from '../base/printable.ts';
import type { Violation } from '../kernel/system.ts';
import type { Scenario } from '../scenario/types.ts';

export const EXIT = { asExpected: 0, violation: 1, badInput: 2, noVerdict: 3 } as const;

/** Sets the exit code of the command. */
export type Finish = (code: number) => void;

function asText(lines: readonly string[]): string {
  return lines
    .flatMap((line) => line.split('\n'))
    .map((line) => `${printable(line)}\n`)
    .join('');
}

export function print(lines: readonly string[]): void {
  process.stdout.write(asText(lines));
}

export function warn(warnings: readonly string[]): void {
  process.stderr.write(asText(warnings.map((warning) => `warning: ${warning}`)));
}

/** Says what is taking time, apart from the result. */
export function tell(line: string): void {
  process.stderr.write(asText([line]));
}

/** Prints a command's result: the object itself with `--json`, otherwise its text. */
export function present(report: object, json: boolean | undefined, text: () => readonly string[]): void {
  if (json) process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
  else print(text());
}

export function exitCodeOf(violations: readonly Violation[], { expect }: Scenario): number {
  return violations.every(({ property }) => expect.includes(property)) ? EXIT.asExpected : EXIT.violation;
}

export function violationLines(violations: readonly Violation[], { expect }: Scenario): string[] {
  return violations.map(
    ({ property, message }) =>
      `${property} is violated${expect.includes(property) ? ', as expected' : ''}: ${message}.`,
  );
}
