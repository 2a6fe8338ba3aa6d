const INDEX_BITS = 14;
const REGISTERS = 1 << INDEX_BITS;

/**
 * Counts distinct fingerprints to about 1% in constant memory: HyperLogLog (Flajolet, Fusy, Gandouet and Meunier,
 * 2007). Two sketches merge into exactly the sketch of their union.
 */
export class Sketch {
  readonly registers = new Uint8Array(REGISTERS);

  add(high: number, low: number): void {
    const index = high >>> (32 - INDEX_BITS);
    const rank = Math.clz32(low) + 1;
    if (rank > (this.registers[index] as number)) this.registers[index] = rank;
  }

  merge(registers: Uint8Array): void {
    for (const [index, rank] of registers.entries()) this.registers[index] = Math.max(rank, this.registers[index] ?? 0);
  }

  estimate(): number {
    const empty = this.registers.filter((rank) => rank === 0).length;
    const harmonic = this.registers.reduce((sum, rank) => sum + 2 ** -rank, 0);
    const raw = ((0.7213 / (1 + 1.079 / REGISTERS)) * REGISTERS ** 2) / harmonic;
    return Math.round(raw <= 3 * REGISTERS && empty > 0 ? REGISTERS * Math.log(REGISTERS / empty) : raw);
  }
}
