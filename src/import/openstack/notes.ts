import { printable, quoted } from '../../base/printable.ts';

const NAMES_SHOWN = 5;

/** Collects warnings. One that holds for many hosts or servers is given once, with their names. */
export class Notes {
  private readonly subjects = new Map<string, Set<string>>();

  add(message: string, subject?: string): void {
    const subjects = this.subjects.get(message) ?? new Set();
    this.subjects.set(message, subject === undefined ? subjects : subjects.add(subject));
  }

  /** `{}` in a message stands for its subjects. */
  get warnings(): string[] {
    return [...this.subjects].map(([message, subjects]) => {
      const shown = [...subjects].slice(0, NAMES_SHOWN).map(quoted).join(', ');
      const more = subjects.size > NAMES_SHOWN ? ` and ${subjects.size - NAMES_SHOWN} more` : '';
      return printable(subjects.size > 0 ? message.replace('{}', () => shown + more) : message);
    });
  }
}
