/** The first calls are tested at once, so that a random plugin stops the search before it can confuse it. */
export const TESTED_AT_ONCE = 8;
/** A slow function is asked again only as often as fits in this time, for each kind of test. */
export const TEST_MS = 1_000;
const MOST_KEPT = 256;
/** The first call to give each of so many answers is kept too, as a rare answer is the likeliest to come from state. */
const MOST_ANSWERS_KEPT = 16;

/** The leading items, until the time for a test is spent. */
export function* whileTimeLasts<Item>(items: readonly Item[]): Generator<Item> {
  const deadline = performance.now() + TEST_MS;
  for (const item of items) {
    yield item;
    if (performance.now() > deadline) return;
  }
}

/** Some of the calls of one function, kept to be made again. */
export class Samples<Sample extends { readonly answer: unknown }> {
  calls = 0;
  readonly #firstByAnswer = new Map<unknown, Sample>();
  readonly #taken = new WeakSet<Sample>();
  #spread: Sample[] = [];
  #stride = 1;

  get all(): Sample[] {
    return [...new Set([...this.#firstByAnswer.values(), ...this.#spread])];
  }

  get hasNew(): boolean {
    return this.all.some((sample) => !this.#taken.has(sample));
  }

  takeNew(): Sample[] {
    const samples = this.all.filter((sample) => !this.#taken.has(sample));
    for (const sample of samples) this.#taken.add(sample);
    return samples;
  }

  keep(sample: Sample): void {
    const isDue = this.calls++ % this.#stride === 0;
    if (this.#firstByAnswer.size < MOST_ANSWERS_KEPT && !this.#firstByAnswer.has(sample.answer))
      this.#firstByAnswer.set(sample.answer, sample);
    if (isDue && this.#spread.push(sample) >= MOST_KEPT) {
      // Thinning keeps the samples spread over the whole search in bounded memory.
      this.#spread = this.#spread.filter((_, index) => index % 2 === 0);
      this.#stride *= 2;
    }
  }
}
