import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sandbox } from '../support.ts';
import { ROOT, read } from './pages.ts';
import { expectCurrent } from './transcripts.ts';

const GUIDE = 'docs/operators.md';

it("has current figures for the guide's long simulations", () => expectCurrent(GUIDE, { long: true }));

it('has snippets that work when pasted into an import', () => {
  const { folder, novarace, json, write } = sandbox();
  novarace('import', join(ROOT, 'test/fixtures/openstack/osc6'), '-o', 'cloud.yaml');
  const imported = read(join(folder, 'cloud.yaml'));
  const snippets = [...read(join(ROOT, GUIDE)).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
  const [group, burst, ...drains] = snippets;
  const pasted = [
    imported.replace(/^groups:\n/m, `groups:\n${group}`) + burst,
    ...drains.map((each) => imported + each),
  ];
  const cells = pasted.map((text) => json('simulate', write('pasted.yaml', text), '--runs', '1').cells[0]);
  expect(cells).toMatchObject([
    { servers: 30, unavoidable: 26 },
    { servers: 3, unavoidable: 0, failure_rate: { value: 0 } },
    { servers: 4, unavoidable: 1 },
  ]);
});
