import type { Cells } from '../../kernel/footprint.ts';
import type { Digest } from '../../kernel/interner.ts';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Key } from '../../kernel/keys.ts';
import type { Move, Option, Pending } from '../../kernel/pending.ts';
import type { Situation, Step } from '../../kernel/step.ts';
import { Refuted } from './assumptions.ts';
import { type Alike, Renamings } from './renamings.ts';
import type { Taken } from './search.ts';

/** A step as it is under every renaming. */
interface Mirrored {
  /** By renaming, the step that the renamed move takes in the renamed world. */
  readonly images: readonly Step[];
  /** The step's own, and then any that only an image reads. */
  readonly reads: readonly Key[];
}

/** What some things turn into under each renaming. */
type Orbits<Thing> = Map<Thing, readonly Thing[]>;

const labelOf = ({ kind, thread, what, from, to }: Pending): string => [kind, thread, what, from, to].join('\n');
const propertiesOf = ({ violations }: Step): string => violations.map(({ property }) => property).join('\n');

/** Whether threads have learnt the same of all that more than one of them has met. */
export function agree(learnt: readonly ReadonlyMap<string, number>[]): boolean {
  const known = new Map(learnt.flatMap((orbits) => [...orbits]));
  return learnt.every((orbits) => [...orbits].every(([thing, images]) => known.get(thing) === images));
}

/**
 * Lets a search take one state for all that differ from it only in names (Ip and Dill, 1996). There the language
 * guarantees the symmetry. Here nothing does, as machines sort by name and plugins can do anything, so it is checked:
 * each new step is also taken under every renaming. That shows what its values and messages turn into, and the
 * symmetry is refuted as soon as one thing turns into two.
 */
export class Symmetry {
  readonly renamings: Renamings;
  readonly #kernel: Kernel;
  readonly #keys: Orbits<Key> = new Map();
  readonly #items: Orbits<Pending> = new Map();
  readonly #values = new Map<Key, Orbits<unknown>>();
  readonly #mirrored = new Map<Step, Mirrored>();

  constructor(kernel: Kernel, alike: Alike) {
    this.#kernel = kernel;
    this.renamings = new Renamings(alike);
  }

  /** By renaming. A rest, and what was pending when the search began, turn into themselves. */
  imagesOf(item: Pending): readonly Pending[] {
    return this.#items.get(item) ?? this.#each(() => item);
  }

  /** The world with its names exchanged. Each key that is read of it is added to `reads`, by its own name. */
  renamed(renaming: number, world: Cells, reads?: Set<Key>): Cells {
    if (renaming === 0) return world;
    const back = this.renamings.inverses[renaming] as number;
    return {
      get: (image) => {
        const key = this.#keyImages(image)[back] as Key;
        reads?.add(key);
        return this.#valuesOf(key).get(world.get(key))?.[renaming];
      },
    };
  }

  /** By renaming, what the value adds to a fingerprint beyond its `kept` part, counted from the key's initial one. */
  digestsOf(key: Key, value: unknown, kept: (value: unknown) => unknown): Digest[] {
    const values = this.#valuesOf(key).get(value) ?? [value];
    return this.#keyImages(key).map((image, renaming) => {
      const added = [values[renaming], kept(image.initial)].map((each) => this.#kernel.digestOf(image, each));
      const taken = [kept(values[renaming]), image.initial].map((each) => this.#kernel.digestOf(image, each));
      const sum = (digests: readonly Digest[], half: keyof Digest): number =>
        digests.reduce((total, each) => total + each[half], 0);
      return { high: (sum(added, 'high') - sum(taken, 'high')) | 0, low: (sum(added, 'low') - sum(taken, 'low')) | 0 };
    });
  }

  /** For each value and item, a checksum of its images. Both go by digests, which are the same in every thread. */
  orbits(): Map<string, number> {
    const kernel = this.#kernel;
    const entryOf = (digests: readonly Digest[]): [string, number] => [
      `${digests[0]?.high} ${digests[0]?.low}`,
      digests.reduce((sum, { high }) => (Math.imul(sum, 31) + high) | 0, 0),
    ];
    const ofValues = [...this.#values].flatMap(([key, orbits]) =>
      [...orbits.values()].map((values) => this.#keyImages(key).map((image, at) => kernel.digestOf(image, values[at]))),
    );
    const ofItems = [...this.#items.values()].map((items) => items.map((item) => kernel.digestOfItem(item)));
    return new Map([...ofValues, ...ofItems].map(entryOf));
  }

  /** Throws `Refuted` unless the step does the same under every renaming. */
  mirror(world: Situation, move: Taken): Mirrored {
    const { step } = move;
    if (this.renamings.count === 1) return { images: [step], reads: step.reads };
    const known = this.#mirrored.get(step);
    if (known) return known;
    const reads = new Set(step.reads);
    const images = this.#each((renaming) => (renaming === 0 ? step : this.#image(renaming, world, move, step, reads)));
    this.#learnValues(step, images);
    for (const list of ['queued', 'sent'] as const) {
      this.#learnItems(
        step[list],
        images.map((image) => image[list]),
      );
    }
    const mirrored = { images, reads: [...reads] };
    // With further reads, the images depend on more than the step does.
    if (reads.size === step.reads.length) this.#mirrored.set(step, mirrored);
    return mirrored;
  }

  #image(renaming: number, world: Situation, { pending, option }: Move, step: Step, reads: Set<Key>): Step {
    const item = this.imagesOf(pending)[renaming] as Pending;
    const label = this.renamings.rename(renaming, option.label);
    const same = item.options.find((each) => each.label === label && each.budget === option.budget);
    const { get } = this.renamed(renaming, world, reads);
    const situation = { get, rests: world.rests, touchedKeys: () => null };
    if (!same || item.options.length !== pending.options.length) this.#refute(renaming);
    const image = this.#attempt(renaming, () => this.#kernel.tabled(situation, item, same as Option));
    const isAlike =
      propertiesOf(image) === propertiesOf(step) &&
      image.waiting === step.waiting &&
      image.inspected.every((key) => step.inspected.some((own) => this.#keyImages(own)[renaming] === key)) &&
      (['writes', 'sent', 'queued'] as const).every((list) => image[list].length === step[list].length);
    return isAlike ? image : this.#refute(renaming);
  }

  #learnValues({ writes, values }: Step, images: readonly Step[]): void {
    for (const [index, key] of writes.entries()) {
      const keys = this.#keyImages(key);
      const turned = images.map((image, renaming) => {
        const at = image.writes.indexOf(keys[renaming] as Key);
        return at < 0 ? this.#refute(renaming) : image.values[at];
      });
      this.#learn((renaming) => this.#valuesOf(keys[renaming] as Key), values[index], turned);
    }
  }

  /** Items are paired by their labels, as a renamed step may send them in another order. */
  #learnItems(items: readonly Pending[], images: readonly (readonly Pending[])[]): void {
    const unpaired = images.map((list) => [...list]);
    for (const item of items) {
      const known = this.#items.get(item);
      const turned = unpaired.map((left, renaming) => {
        const label = this.renamings.rename(renaming, labelOf(item));
        const at = left.findIndex((each) => (known ? each === known[renaming] : labelOf(each) === label));
        return at < 0 ? this.#refute(renaming) : (left.splice(at, 1)[0] as Pending);
      });
      this.#learn(() => this.#items, item, turned);
    }
  }

  /** The images of each image follow from these, and must be those that are known, if any are. */
  #learn<Thing>(orbitsOf: (renaming: number) => Orbits<Thing>, thing: Thing, images: readonly Thing[]): void {
    const { after } = this.renamings;
    const isKnown = orbitsOf(0).has(thing);
    for (let first = 0; first < (isKnown ? 1 : images.length); first++) {
      const [orbits, image] = [orbitsOf(first), images[first] as Thing];
      const expected = after.map((row) => images[row[first] as number] as Thing);
      const wrong = orbits.get(image)?.findIndex((each, renaming) => each !== expected[renaming]);
      if (wrong === undefined) orbits.set(image, expected);
      else if (wrong >= 0) this.#refute(wrong);
    }
  }

  #keyImages(key: Key): readonly Key[] {
    const known = this.#keys.get(key);
    if (known) return known;
    const images = this.#each((renaming) =>
      this.#attempt(renaming, () => this.#kernel.renamedKey(key, (text) => this.renamings.rename(renaming, text))),
    );
    this.#learn(() => this.#keys, key, images);
    for (const image of images) this.#values.set(image, new Map());
    const initials = images.map(({ initial }) => initial);
    this.#learn((renaming) => this.#valuesOf(images[renaming] as Key), key.initial, initials);
    return images;
  }

  #valuesOf(key: Key): Orbits<unknown> {
    this.#keyImages(key);
    return this.#values.get(key) as Orbits<unknown>;
  }

  /** A wrong guess at a name can make anything fail. A real failure comes again in the search without symmetry. */
  #attempt<Result>(renaming: number, work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (error instanceof Refuted) throw error;
      return this.#refute(renaming);
    }
  }

  #each<Thing>(make: (renaming: number) => Thing): Thing[] {
    return Array.from({ length: this.renamings.count }, (_, renaming) => make(renaming));
  }

  #refute(renaming: number): never {
    throw new Refuted({ names: this.renamings.movedBy(renaming) });
  }
}
