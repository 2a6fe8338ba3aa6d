function merge(keys: Float64Array, from: number[], to: number[], start: number, middle: number, end: number): void {
  let left = start;
  let right = middle;
  let next = start;
  while (left < middle && right < end) {
    const leftIndex = from[left] as number;
    const rightIndex = from[right] as number;
    // Arithmetic in place of a branch, which the processor would guess wrong half the time.
    const takesRight = +((keys[rightIndex] as number) > (keys[leftIndex] as number));
    to[next++] = leftIndex + takesRight * (rightIndex - leftIndex);
    right += takesRight;
    left += 1 - takesRight;
  }
  while (left < middle) to[next++] = from[left++] as number;
  while (right < end) to[next++] = from[right++] as number;
}

/**
 * The indexes of `keys`, largest key first, equal keys in their own order.
 * A merge sort, because the comparator calls of Array.prototype.sort cost more than all the weighing.
 */
export function descendingOrder(keys: Float64Array): number[] {
  const { length } = keys;
  let order = new Array<number>(length);
  for (let index = 0; index < length; index++) order[index] = index;
  let spare = order.slice();
  for (let width = 1; width < length; width *= 2) {
    for (let start = 0; start < length; start += 2 * width) {
      merge(keys, order, spare, start, Math.min(start + width, length), Math.min(start + 2 * width, length));
    }
    [order, spare] = [spare, order];
  }
  return order;
}
