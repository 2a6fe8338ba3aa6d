import { parseDecimal } from '../../nova/numbers.ts';

type Comparison<Value> = (actual: Value, wanted: Value) => boolean;

const NUMERIC_OPERATORS = new Map<string, Comparison<number>>([
  ['=', (actual, wanted) => actual >= wanted],
  ['==', (actual, wanted) => actual === wanted],
  // Not `!==`, which would hold for text that is no number.
  ['!=', (actual, wanted) => actual < wanted || actual > wanted],
  ['>=', (actual, wanted) => actual >= wanted],
  ['<=', (actual, wanted) => actual <= wanted],
]);

const TEXT_OPERATORS = new Map<string, Comparison<string>>([
  ['s==', (actual, wanted) => actual === wanted],
  ['s!=', (actual, wanted) => actual !== wanted],
  ['s<', (actual, wanted) => actual < wanted],
  ['s<=', (actual, wanted) => actual <= wanted],
  ['s>', (actual, wanted) => actual > wanted],
  ['s>=', (actual, wanted) => actual >= wanted],
  ['<in>', (actual, wanted) => actual.includes(wanted)],
]);

/** Compiles the value of an extra spec, such as `>= 4` or `<or> a <or> b`. With no known operator it is a literal. */
export function requirementMatcher(requirement: string): (actual: string) => boolean {
  const [operator = '', ...operands] = requirement.trim().split(/\s+/);
  const [operand] = operands;
  if (operator === '<or>') {
    const choices = operands.filter((_, index) => index % 2 === 0);
    return (actual) => choices.includes(actual);
  }
  if (operator === '<all-in>') {
    return (actual) => operand !== undefined && operands.every((word) => actual.includes(word));
  }
  const compareNumbers = NUMERIC_OPERATORS.get(operator);
  if (compareNumbers) {
    const wanted = parseDecimal(operand ?? '');
    return (actual) => compareNumbers(parseDecimal(actual), wanted);
  }
  const compareText = TEXT_OPERATORS.get(operator);
  if (compareText) return (actual) => operand !== undefined && compareText(actual, operand);
  return (actual) => actual === requirement;
}
