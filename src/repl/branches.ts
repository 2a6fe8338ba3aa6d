import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { asWord } from './arguments.ts';
import type { Branch } from './open.ts';
import type { Position } from './position.ts';

/** The named lines of steps in one exploration, and the one being followed. */
export class Branches {
  current = 'main';
  readonly #byName = new Map<string, Branch>();
  /** The way to the tip that was last gone forward to. */
  #ahead: readonly Position[] = [];

  constructor(first: Branch) {
    this.#byName.set(this.current, first);
  }

  get names(): string[] {
    return [...this.#byName.keys()];
  }

  get now(): Position {
    return this.get(this.current).now;
  }

  get(name: string): Branch {
    const branch = this.#byName.get(name);
    if (!branch) throw new InputError(unknownName('branch', name, this.names));
    return branch;
  }

  /** A new step replaces those that were gone back over. */
  advanceTo(position: Position): void {
    this.#byName.set(this.current, { now: position, tip: position });
  }

  goto(step: number): void {
    const { now: from, tip } = this.get(this.current);
    const now =
      step <= from.step ? (from.way(step)[0]?.cameFrom ?? from) : this.#wayTo(tip).find((each) => each.step >= step);
    if (!now || step < 1) throw new InputError(`This branch has the steps 1 to ${tip.step}.`);
    this.#byName.set(this.current, { now, tip });
  }

  /** This and `forward` count positions, since a change of the scenario can renumber the steps. */
  back(steps: number): void {
    let { now, tip } = this.get(this.current);
    for (let left = steps; left > 0 && now.cameFrom?.cameFrom; left--) now = now.cameFrom;
    this.#byName.set(this.current, { now, tip });
  }

  /** Returns towards the last step that this branch reached. */
  forward(steps: number): void {
    const { now, tip } = this.get(this.current);
    if (now === tip) {
      const advice = now.world.finished ? 'The scenario has ended.' : '"pending" lists what can happen next.';
      throw new InputError(`This is the last step of the branch. ${advice}`);
    }
    const way = this.#wayTo(tip);
    this.#byName.set(this.current, { now: way[way.indexOf(now) + steps] ?? tip, tip });
  }

  switch(name: string): void {
    this.get(name);
    this.current = name;
  }

  /** Going back and forking is how one tries another order, so the old branch returns to where it had got. */
  fork(name: string): void {
    if (!name) throw new InputError('A branch needs a name.');
    if (this.#byName.has(name))
      throw new InputError(`There is a branch ${quoted(name)} already. To go there, type: switch ${asWord(name)}`);
    const { now, tip } = this.get(this.current);
    this.advanceTo(tip);
    this.add(name, { now, tip: now });
  }

  /** Adds a branch and follows it. If the name is taken, a number is put after it. */
  add(stem: string, branch: Branch): void {
    this.current = this.keep(stem, branch);
  }

  /** Adds a branch without following it, and gives the name that it got. */
  keep(stem: string, branch: Branch): string {
    let name = stem;
    for (let number = 2; this.#byName.has(name); number++) name = `${stem}-${number}`;
    this.#byName.set(name, branch);
    return name;
  }

  #wayTo(tip: Position): readonly Position[] {
    if (this.#ahead.at(-1) !== tip) this.#ahead = tip.way();
    return this.#ahead;
  }
}
