import { printable } from '../../base/printable.ts';
import { LIMITS } from '../../scenario/limits.ts';

export const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** Leaves room for a suffix. */
const KEPT_LENGTH = LIMITS.nameLength - 20;

/** Hands out names that a scenario accepts, each once. */
export class Names {
  private readonly taken = new Set<string>();
  private clashes = 1;

  /** A name that is taken gets the start of `id`, and then a number. */
  take(wanted: string, id = ''): string {
    const shown = printable(wanted);
    const stem = shown.slice(0, KEPT_LENGTH) + (id && `-${printable(id).slice(0, 8)}`);
    let name = this.taken.has(shown) || shown.length > LIMITS.nameLength ? stem : shown;
    while (this.taken.has(name)) name = `${stem}-${++this.clashes}`;
    this.taken.add(name);
    return name;
  }
}

export const shortName = (name: string): string =>
  /^[\d.]+$/.test(name) ? name : name.toLowerCase().replace(/\..*/, '');
