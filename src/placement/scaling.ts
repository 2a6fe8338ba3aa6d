/** Turns raw values into fractions, in place. Returns false, leaving them undefined, if all would be 0. */
export type Scaling = (values: number[]) => boolean;

function scaleBetween(values: number[], lowest: number, highest: number): boolean {
  if (highest <= lowest) return false;
  const range = highest - lowest;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    values[index] = value > lowest ? (value - lowest) / range : 0;
  }
  return true;
}

/** Divides by the largest value. A negative value counts as 0. */
export function scaleFromZero(values: number[]): boolean {
  let highest = 0;
  for (let index = 0; index < values.length; index++) highest = Math.max(highest, values[index] as number);
  return scaleBetween(values, 0, highest);
}

/** Gives the smallest value 0 and the largest 1. */
export function scaleFromSmallest(values: number[]): boolean {
  let lowest = Number.POSITIVE_INFINITY;
  let highest = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < values.length; index++) {
    lowest = Math.min(lowest, values[index] as number);
    highest = Math.max(highest, values[index] as number);
  }
  return scaleBetween(values, lowest, highest);
}
