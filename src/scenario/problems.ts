import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';

export type Path = readonly PropertyKey[];

/** Says where a path lies in the input: a file's line, a flag, or the path itself. */
export type Locate = (path: Path) => string;

/** Suggestions are costly among thousands of names, so a cause may wait until it is shown. */
type Cause = string | (() => string);
type Problem = readonly [Path, Cause];

const SHOWN_ERRORS = 10;

export function pathText(path: Path): string {
  return path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key).slice(0, 80)}`))
    .join('')
    .replace(/^\./, '');
}

export function locateByPath(origin: string): Locate {
  return (path) => (path.length === 0 ? origin : `${origin}: ${pathText(path)}`);
}

/** Collects what is wrong with one input, so that it can all be told at once. */
export class Problems {
  readonly #locate: Locate;
  readonly #errors: Problem[] = [];
  readonly #warnings: Problem[] = [];

  constructor(locate: Locate) {
    this.#locate = locate;
  }

  error(path: Path, cause: Cause): void {
    this.#errors.push([path, cause]);
  }

  warn(path: Path, cause: string): void {
    this.#warnings.push([path, cause]);
  }

  /** Gives up at once, with whatever else was found so far. */
  abort(path: Path, cause: string): never {
    this.error(path, cause);
    throw this.failure();
  }

  failure(): InputError {
    // One flag can set a key in several places.
    const lines = new Set<string>();
    let hidden = 0;
    for (const problem of this.#errors) {
      if (lines.size < SHOWN_ERRORS) lines.add(this.#line(problem));
      else hidden++;
    }
    return new InputError([...lines, ...(hidden > 0 ? [`... and at least ${hidden} more.`] : [])].join('\n'));
  }

  /** Throws if there were errors; otherwise gives the warnings. */
  finish(): string[] {
    if (this.#errors.length > 0) throw this.failure();
    return this.#warnings.map((problem) => this.#line(problem));
  }

  #line([path, cause]: Problem): string {
    return printable(`${this.#locate(path)}: ${typeof cause === 'string' ? cause : cause()}`);
  }
}
