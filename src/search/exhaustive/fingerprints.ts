/** The fingerprints of the states on a search's path, under every renaming. They leave out what is forgettable. */
export class Fingerprints {
  /** Two words for each renaming. */
  readonly #width: number;
  #words: Int32Array;

  constructor(renamings: number) {
    this.#width = renamings * 2;
    this.#words = new Int32Array(this.#width * 2);
  }

  /** Works out those at `depth` from those of the state before. */
  descend(depth: number, changes: Int32Array): void {
    const width = this.#width;
    const start = depth * width;
    if (start + width > this.#words.length) this.#grow();
    const words = this.#words;
    for (let at = 0; at < width; at++)
      words[start + at] = (words[start - width + at] as number) + (changes[at] as number);
  }

  highAt(depth: number, renaming: number): number {
    return this.#words[depth * this.#width + renaming * 2] as number;
  }

  lowAt(depth: number, renaming: number): number {
    return this.#words[depth * this.#width + renaming * 2 + 1] as number;
  }

  /** The first renaming with the least fingerprint, which stands for them all. */
  leastAt(depth: number): number {
    const words = this.#words;
    const start = depth * this.#width;
    let best = start;
    for (let at = start + 2; at < start + this.#width; at += 2) {
      const ahead = (words[at] as number) - (words[best] as number);
      if (ahead < 0 || (ahead === 0 && (words[at + 1] as number) < (words[best + 1] as number))) best = at;
    }
    return (best - start) / 2;
  }

  /** The next renaming that gives the same fingerprint, or -1. */
  nextEqual(depth: number, renaming: number): number {
    const [high, low] = [this.highAt(depth, renaming), this.lowAt(depth, renaming)];
    for (let next = renaming + 1; next * 2 < this.#width; next++)
      if (this.highAt(depth, next) === high && this.lowAt(depth, next) === low) return next;
    return -1;
  }

  /** One renaming for each different state that this one turns into. */
  distinctAt(depth: number): number[] {
    return Array.from({ length: this.#width / 2 }, (_, renaming) => renaming).filter(
      (renaming) => this.nextEqual(depth, renaming) < 0,
    );
  }

  #grow(): void {
    const words = new Int32Array(this.#words.length * 2);
    words.set(this.#words);
    this.#words = words;
  }
}
