import { expect, it } from 'vitest';
import { agreesWithModel, readEvidence } from '../../../properties/suites/evidence-record.ts';
import { DEBIAN_RELEASES } from '../../../src/bridge/debian.ts';
import { openScenario } from '../../../src/cloud/open.ts';
import { versionOf } from '../../../src/nova/versions.ts';
import { catalogueNames, cataloguePath } from '../../../src/scenario/catalogue.ts';

it('has a row for each violation of the catalogue on each Nova, or else "npm run evidence" is due', () => {
  const due = catalogueNames().flatMap((entry) => {
    const properties = openScenario(cataloguePath(entry)).scenario.expect;
    return (properties.length > 0 ? properties : [null]).flatMap((property) =>
      DEBIAN_RELEASES.map(({ name }) => `${entry} ${property} ${versionOf(name)}`),
    );
  });
  const stored = readEvidence().map(({ entry, property, nova }) => `${entry} ${property} ${nova}`);
  expect(stored.sort()).toEqual(due.sort());
});

it('has no row in which Nova and the model of its release disagree', () => {
  expect(readEvidence().filter((row) => !agreesWithModel(row))).toEqual([]);
});
