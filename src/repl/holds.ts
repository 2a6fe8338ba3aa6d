import { listed } from '../base/words.ts';
import { type Move, processOf } from '../kernel/pending.ts';
import { isProcessOf } from './actors.ts';

/** What is kept from going on. A server or request makes no progress anywhere; a host or service takes no step. */
export class Holds {
  names: readonly string[] = [];

  add(names: readonly string[]): void {
    this.names = [...new Set([...this.names, ...names])];
  }

  remove(names: readonly string[]): void {
    this.names = this.names.filter((name) => !names.includes(name));
  }

  blocks({ pending, option }: Move): boolean {
    const process = option.message ? processOf(option.message) : '';
    return this.names.some((actor) => pending.thread === actor || isProcessOf(actor, process));
  }

  summary(): string {
    return this.names.length > 0 ? `Held: ${listed(this.names)}.` : 'Nothing is held.';
  }
}
