import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { describe, expect, it } from 'vitest';
import { racing, sandbox } from '../support.ts';

const RACY = { ...racing('anti-affinity-no-upcall'), release: 'patched' };

/** The parser is strict, and throws on anything that is not well-formed XML. */
function parse(xml) {
  const open = [{ children: [], text: '' }];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    const element = { tag: name, ...attributes, children: [], text: '' };
    open.at(-1).children.push(element);
    open.push(element);
  });
  parser.on('text', (text) => {
    open.at(-1).text += text;
  });
  parser.on('closetag', () => open.pop());
  parser.write(xml).close();
  return open[0].children[0];
}

function checked(scenario, { plugin, earlier } = {}) {
  const { novarace, write, folder } = sandbox();
  if (earlier) write('report.xml', earlier);
  const flags = plugin ? ['--plugin', write('plugin.mjs', `export default ${plugin};`)] : [];
  const args = ['check', write('s.json', scenario), '--runs', '30', '--junit', 'report.xml', '--json', ...flags];
  const { status, stdout } = novarace(...args);
  const xml = readFileSync(join(folder, 'report.xml'), 'utf8');
  const root = parse(xml);
  const [suite] = root.children;
  const cases = suite?.children.filter(({ tag }) => tag === 'testcase') ?? [];
  const results = Object.fromEntries(cases.map(({ name, children }) => [name, children[0]]));
  return { status, stdout, root, suite, results };
}

describe('check --junit', () => {
  it('has a case for each property, and a failure with the explanation', () => {
    const { status, stdout, suite, results } = checked(RACY);
    const { properties, violations } = JSON.parse(stdout);
    expect(status).toBe(1);
    expect(Object.keys(results)).toEqual(properties);
    expect(suite).toMatchObject({ tests: `${properties.length}`, failures: '1', errors: '0' });
    expect(results['anti-affinity']).toMatchObject({ tag: 'failure', message: violations[0].message });
    expect(results['anti-affinity'].text).toContain(violations[0].explanation);
    expect(results.capacity).toMatchObject({ tag: 'system-out', text: expect.stringMatching(/30 runs.*no proof/) });
  });

  it('counts skipped cases on the suite alone, since Jenkins refuses that attribute on the outer element', () => {
    const { root, suite, results } = checked(RACY);
    const { tag, children, text, ...attributes } = root;
    expect(Object.keys(attributes).sort()).toEqual(['errors', 'failures', 'name', 'tests', 'time']);
    expect(Number(suite.skipped)).toBe(Object.values(results).filter((each) => each.tag === 'skipped').length);
  });

  it('passes an expected violation, and fails one that is expected but not found', () => {
    const { status, suite, results } = checked({ ...RACY, expect: ['anti-affinity', 'capacity'] });
    expect([status, suite.failures]).toEqual([1, '1']);
    expect(results['anti-affinity'].tag).toBe('system-out');
    expect(results.capacity).toMatchObject({ tag: 'failure', type: 'missing-violation' });
  });

  it.each([
    ['a plugin that throws', RACY, '{ filters: { Broken() { throw new Error("<oops>"); } } }', 3, '<oops>'],
    ['a plugin that cannot load', RACY, 'null.x', 3, 'could not be loaded'],
    ['bad input', { hots: [] }, undefined, 2, 'unknown key "hots"'],
  ])('replaces an earlier report with an error for %s', (_, scenario, plugin, exit, message) => {
    const { status, suite, results } = checked(scenario, { plugin, earlier: '<?xml version="1.0"?>\n<testsuites/>' });
    expect([status, suite.errors, suite.tests]).toEqual([exit, '1', '1']);
    expect(results.check).toMatchObject({ tag: 'error', text: expect.stringContaining(message) });
  });

  it("keeps users' text as text", () => {
    const name = `<a b="c">&amp;']]>🙂`;
    const said = JSON.stringify(`${name}\u001b[0m\0\uffff\ud800`);
    const plugin = `{ properties: { ${JSON.stringify(name)}: { when: 'at-rest', check: () => ${said} } } }`;
    const { suite, results } = checked({ ...RACY, name }, { plugin });
    expect(suite.name).toBe(name);
    expect(results[name].message).toBe(`${name}\\u001b[0m\\u0000\ufffd\ufffd`);
  });

  it.each(['hosts: []', '<?xml version="1.0"?><project/>'])('leaves a file with %s alone', (content) => {
    const { novarace, write, folder } = sandbox();
    const { status, stdout, stderr } = novarace('check', 'claim-conflict', '--junit', write('mine', content));
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toContain('mine: this file exists and is not a JUnit XML report');
    expect(readFileSync(join(folder, 'mine'), 'utf8')).toBe(content);
  });
});
