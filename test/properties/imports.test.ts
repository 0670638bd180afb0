// A damaged file gives a workflow that lacks nothing of it, or says in Masar's own words what is wrong.
// MASAR_SAMPLES names a folder of further n8n exports and diagrams to damage.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readWorkflowText } from '../../src/importers/index.ts';
import { catalog } from '../../src/server/catalog.ts';
import { familyFrom } from '../../src/steps/connectors/described/index.ts';
import { stringOf } from '../../src/workflow/json.ts';
import { jsonSchemaOf } from '../../src/workflow/json-schema.ts';
import { toYaml } from '../../src/workflow/yaml.ts';
import { forAll } from '../support/properties.ts';
import { damaged, damagedXml } from './damage.ts';

const RAW_ERROR =
  /"step-failed"|a fault of Masar|is not a function|is not iterable|Cannot (read|convert|use|destructure|set)|URI malformed|call stack|Invalid \w+ length/;

function textsIn(folder, names) {
  const files = folder ? readdirSync(folder, { recursive: true }).sort() : [];
  return files.filter((file) => names.test(file)).map((file) => readFileSync(join(folder, file), 'utf8'));
}

async function read(file, content) {
  const readings = await readWorkflowText(
    file,
    typeof content === 'string' ? content : JSON.stringify(content),
    catalog,
  );
  for (const { workflow, credential, connector, findings, unsupported } of readings) {
    expect(JSON.stringify([findings, unsupported])).not.toMatch(RAW_ERROR);
    expect(!(workflow ?? credential ?? connector)).toBe(findings.some(({ level }) => level === 'error'));
    if (!workflow) continue;
    const [again] = await readWorkflowText('export.yaml', await toYaml(workflow), catalog);
    expect(JSON.stringify(again.workflow ?? again.findings)).toBe(JSON.stringify(workflow));
  }
  return readings;
}

test('an n8n export keeps every node', () => {
  const cases = textsIn('test/n8n-cases/cases', /\.json$/).flatMap((text) => JSON.parse(text).workflows);
  const more = textsIn(process.env.MASAR_SAMPLES, /\.json$/).map((text) => JSON.parse(text));
  return forAll(100, [damaged(more.length > 0 ? more : cases)], async (file) => {
    const [{ workflow, findings }] = await read('export.json', file);
    if (!Array.isArray(file.nodes)) return;
    // Only a name that is too long keeps it out.
    if (!workflow) return expect(findings.at(-1)).toMatchObject({ field: 'name' });
    const names = [...workflow.triggers, ...workflow.steps].map(({ name }) => name);
    // A model or a memory becomes options of the node that uses it.
    const isPart = ({ name }) => /"ai_/.test(JSON.stringify(file.connections?.[stringOf(name)]));
    const nodes = file.nodes.filter((node) => node?.type !== 'n8n-nodes-base.stickyNote' && !isPart(node ?? {}));
    expect(names.length).toBeGreaterThanOrEqual(nodes.length);
    for (const node of nodes) if (typeof node?.name === 'string' && node.name) expect(names).toContain(node.name);
  });
});

test('a native workflow is taken as it is written, or refused with the place', () => {
  const examples = textsIn('examples', /(?<!\.test|\.bindings)\.yaml$/).map((text) => parse(text));
  return forAll(60, [damaged(examples)], async (file) => {
    const [{ workflow, findings }] = await read('workflow.json', file);
    if (workflow) expect(JSON.stringify(workflow)).toBe(JSON.stringify(file));
    for (const { level, step, field } of findings) if (level === 'error') expect(step ?? field).toBeDefined();
  });
});

test('a diagram keeps every task, gateway and event', () => {
  const diagrams = textsIn(process.env.MASAR_SAMPLES ?? 'examples', /\.bpmn$/);
  return forAll(15, [damagedXml(diagrams)], async (xml) => {
    const readings = await read('process.bpmn', xml);
    const workflows = readings.map(({ workflow }) => workflow);
    if (workflows.includes(undefined) || readings.some(({ unsupported }) => unsupported.length > 0)) return;
    const elements = xml.match(/<(\w+:)?(task|\w+Task|\w+Gateway|\w+Event|callActivity|subProcess)[\s/>]/g) ?? [];
    expect(workflows.flatMap(({ triggers, steps }) => [...triggers, ...steps]).length).toBeGreaterThanOrEqual(
      elements.length,
    );
  });
});

test('an OpenAPI file gives a step for each operation, or names the one that it left out', () => {
  const descriptions = textsIn('test/properties/apis', /\.yaml$/).map((text) => parse(text));
  return forAll(80, [damaged(descriptions)], async (file) => {
    const [{ connector, findings }] = await read('api.json', file);
    if (!connector) return;
    const { steps } = familyFrom(JSON.parse(JSON.stringify(connector)));
    for (const { options } of steps) expect(jsonSchemaOf(options).properties).toHaveProperty('baseUrl');
    const accounted = [
      ...connector.operations.map(({ method, path }) => `${method} ${path}`),
      ...findings.map(({ message }) => message),
    ];
    for (const [path, operations] of Object.entries(file.paths))
      for (const method of ['get', 'post', 'put'].filter((each) => operations?.[each]))
        expect(
          accounted.some((each) => each.startsWith(`${method.toUpperCase()} ${path}`) || each.startsWith(path)),
        ).toBe(true);
  });
});

test('an export of credentials never has its secrets quoted', () => {
  const credentials = Object.entries({
    httpHeaderAuth: { name: 'X-Key', value: 'planted', allowedHttpRequestDomains: 'domains', allowedDomains: 'a.test' },
    httpCustomAuth: { json: '{"headers": {"X-Key": "planted"}}' },
    oAuth2Api: {
      accessTokenUrl: 'https://a.test',
      clientId: 'i',
      clientSecret: 'planted',
      oauthTokenData: { access_token: 'planted' },
    },
    postgres: { host: 'db.test', port: 5432, database: 'shop', user: 'u', password: 'planted', ssl: 'require' },
    smtp: { host: 'mail.test', port: 465, user: 'u', password: 'planted', secure: true },
    openAiApi: { apiKey: 'planted', url: 'https://llm.test/v1' },
    jwtAuth: { keyType: 'passphrase', secret: 'planted', algorithm: 'HS256' },
  }).map(([type, data]) => ({ id: 'c1', name: 'Key', type, data }));
  return forAll(80, [damaged(credentials)], async (file) => {
    const findings = (await read('credentials.json', [file])).flatMap((reading) => reading.findings);
    if (!JSON.stringify({ ...file, data: null }).includes('planted'))
      expect(JSON.stringify(findings)).not.toContain('planted');
  });
});
