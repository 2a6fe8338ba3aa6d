const BITS = 5;
const WIDTH = 1 << BITS;
const MASK = WIDTH - 1;

/** Its last slot names the owner that may still change it in place. */
type Node = unknown[];

function emptyNode(owner: object): Node {
  const node: Node = new Array(WIDTH + 1).fill(undefined);
  node[WIDTH] = owner;
  return node;
}

/** A sparse array as a 32-way trie. `fork` takes constant time, and each side then copies only the paths it writes. */
export class Vector {
  #root: Node;
  #shift: number;
  #owner: object = {};

  constructor(root?: Node, shift: number = BITS) {
    this.#root = root ?? emptyNode(this.#owner);
    this.#shift = shift;
  }

  get(index: number): unknown {
    if (index >>> this.#shift >= WIDTH) return undefined;
    let node: Node | undefined = this.#root;
    for (let shift = this.#shift; shift > 0; shift -= BITS) {
      node = node[(index >>> shift) & MASK] as Node | undefined;
      if (node === undefined) return undefined;
    }
    return node[index & MASK];
  }

  /** Returns the value that was there. */
  swap(index: number, value: unknown): unknown {
    while (index >>> this.#shift >= WIDTH) {
      const taller = emptyNode(this.#owner);
      taller[0] = this.#root;
      this.#root = taller;
      this.#shift += BITS;
    }
    let node = this.#owned(this.#root);
    this.#root = node;
    for (let shift = this.#shift; shift > 0; shift -= BITS) {
      const slot = (index >>> shift) & MASK;
      const child = this.#owned(node[slot] as Node | undefined);
      node[slot] = child;
      node = child;
    }
    const old = node[index & MASK];
    node[index & MASK] = value;
    return old;
  }

  fork(): Vector {
    this.#owner = {};
    return new Vector(this.#root, this.#shift);
  }

  #owned(node: Node | undefined): Node {
    if (node === undefined) return emptyNode(this.#owner);
    if (node[WIDTH] === this.#owner) return node;
    const copy = node.slice();
    copy[WIDTH] = this.#owner;
    return copy;
  }
}
