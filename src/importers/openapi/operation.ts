import type { Body, DescribedOperation, Parameter, Shape } from '../../steps/connectors/described/description.ts';
import { KEY_HEADERS } from '../../steps/http/request.ts';
import { stepFields } from '../../workflow/definition.ts';
import { listOf } from '../../workflow/fields.ts';
import { type Json, type JsonObject, stringOf } from '../../workflow/json.ts';
import { type ApiDocument, brief, objectAt } from './document.ts';

const PLACES = ['path', 'query', 'header', 'cookie'] as const;
const OWN_OPTIONS = ['credential', 'timeout', 'body', 'baseUrl', ...Object.getOwnPropertyNames(Object.prototype)];
/** OpenAPI says to pass over parameters for these. */
const OWN_HEADERS = ['accept', 'content-type', 'authorization'];
/** By `style`, or by Swagger's `collectionFormat`. */
const SEPARATORS: Record<string, string> = { spaceDelimited: ' ', ssv: ' ', pipeDelimited: '|', pipes: '|', tsv: '\t' };
const JSON_TYPE = /[/+]json\b|^\*\/\*/i;
const TEXT_TYPE = /^text\/|xml|ya?ml|ndjson/i;
const FORM_TYPE = 'application/x-www-form-urlencoded';
const FILE_NAME = "The name of one of the item's files.";

export interface Source {
  path: string;
  method: DescribedOperation['method'];
  /** What all the methods of the path share. */
  shared: JsonObject;
  own: JsonObject;
}

export function operationOf(api: ApiDocument, source: Source): Omit<DescribedOperation, 'name'> {
  const { path, method, shared, own } = source;
  const listed = [...listOf(shared.parameters), ...listOf(own.parameters)].map((each) => api.follow(each));
  // Files often leave out a parameter that the path itself shows.
  const implied = [...path.matchAll(/\{([^}]*)\}/g)].map(([, name = '']): JsonObject => ({ name, in: 'path' }));
  const all = [...new Map([...implied, ...listed].map((each) => [stringOf([each.in, each.name]), each])).values()];
  const isHeader = (each: JsonObject, names: string[]): boolean =>
    each.in === 'header' && names.includes(stringOf(each.name).toLowerCase());
  const key = all.find((each) => isHeader(each, KEY_HEADERS));

  const taken = new Set([...Object.keys(stepFields.shape), ...OWN_OPTIONS]);
  const parameters = all.flatMap((each) => {
    const place = PLACES.find((name) => name === each.in);
    if (!place || isHeader(each, OWN_HEADERS)) return [];
    let option = stringOf(each.name);
    while (taken.has(option)) option = `${place}_${option}`;
    taken.add(option);
    // Without a key from the step, the action's own is sent.
    return { ...parameterOf(api, each, place), option, ...(each === key && { required: false }) };
  });
  const security = listOf(own.security ?? api.root.security);
  return {
    summary: brief(own.summary, own.description) ?? `${method} ${path}`,
    method,
    path: path.replace(/#.*/, ''),
    baseUrl: baseUrlOf(api.root, source),
    anonymous: security.length === 0 || security.some((each) => Object.keys(objectAt(each)).length === 0),
    keyHeader: key && stringOf(key.name),
    parameters,
    body: method === 'GET' || method === 'HEAD' ? undefined : bodyOf(api, own, all),
    reply: replyOf(api, own),
  };
}

function parameterOf(api: ApiDocument, written: JsonObject, place: Parameter['in']): Omit<Parameter, 'option'> {
  const { name, style, explode, collectionFormat, content } = written;
  if (style === 'label' || style === 'matrix')
    throw new Error(`the style ${style} of ${stringOf(name)} is not supported`);
  const [media] = Object.values(objectAt(content));
  const shape = api.shapeOf(api.root.swagger ? written : (written.schema ?? objectAt(media).schema));
  const repeats = api.root.swagger
    ? collectionFormat === 'multi'
    : place === 'query' && (explode ?? (style ?? 'form') === 'form');
  return {
    name: stringOf(name),
    in: place,
    required: place === 'path' || written.required === true,
    // In a URL a long id is text anyway, and as a number it would be rounded.
    shape: {
      ...shape,
      ...(place === 'path' && shape.type === 'integer' && { type: 'string' }),
      about: brief(written.description) ?? shape.about,
    },
    separator: repeats ? undefined : (SEPARATORS[stringOf(style ?? collectionFormat)] ?? ','),
    objects: media ? 'json' : style === 'deepObject' ? 'nested' : 'spread',
  };
}

function bodyOf(api: ApiDocument, own: JsonObject, parameters: JsonObject[]): Body | undefined {
  const { content, required } = api.root.swagger ? swaggerBody(api.root, own, parameters) : api.follow(own.requestBody);
  const types = Object.keys(objectAt(content));
  const contentType =
    types.find((type) => JSON_TYPE.test(type)) ?? types.find((type) => /form-/i.test(type)) ?? types[0];
  if (!contentType) return undefined;
  const { schema, encoding } = objectAt(objectAt(content)[contentType]);
  const shape = api.shapeOf(schema);
  const body = { contentType, required: required === true };
  const fields: Shape = { ...shape, type: 'object' };
  if (/^multipart\//i.test(contentType)) return { ...body, as: 'multipart', shape: fields };
  if (contentType.startsWith(FORM_TYPE)) {
    const indexed = Object.values(objectAt(encoding)).some((each) => objectAt(each).style === 'deepObject');
    return { ...body, as: 'form', shape: fields, indexed };
  }
  if (shape.type !== 'file' && JSON_TYPE.test(contentType))
    return { ...body, as: 'json', shape, contentType: contentType.includes('*') ? 'application/json' : contentType };
  if (shape.type !== 'file' && TEXT_TYPE.test(contentType))
    return { ...body, as: 'text', shape: { type: 'string', about: `The body, as ${contentType}.` } };
  return { ...body, as: 'file', shape: { type: 'file', about: FILE_NAME } };
}

/** Swagger 2 has the body among the parameters. This gives it as OpenAPI 3 would. */
function swaggerBody(root: JsonObject, own: JsonObject, parameters: JsonObject[]): JsonObject {
  const consumes = listOf(own.consumes ?? root.consumes).map(stringOf);
  const whole = parameters.find((each) => each.in === 'body');
  if (whole) {
    const type = consumes.find((each) => JSON_TYPE.test(each)) ?? consumes[0] ?? 'application/json';
    return { required: whole.required === true, content: { [type]: { schema: whole.schema ?? {} } } };
  }
  const fields = parameters.filter((each) => each.in === 'formData');
  if (fields.length === 0) return {};
  const required = fields.flatMap(({ name, required }) => (required ? stringOf(name) : []));
  const hasParts = fields.some(({ type }) => type === 'file') || consumes.join() === 'multipart/form-data';
  const schema = { properties: Object.fromEntries(fields.map((each) => [stringOf(each.name), each])), required };
  return { required: required.length > 0, content: { [hasParts ? 'multipart/form-data' : FORM_TYPE]: { schema } } };
}

function replyOf(api: ApiDocument, { responses, produces }: JsonObject): DescribedOperation['reply'] {
  const types = api.root.swagger
    ? listOf(produces ?? api.root.produces).map(stringOf)
    : Object.entries(objectAt(responses)).flatMap(([status, reply]) =>
        status.startsWith('2') ? Object.keys(objectAt(api.follow(reply).content)) : [],
      );
  if (types.length === 0 || types.some((type) => JSON_TYPE.test(type))) return 'json';
  return types.some((type) => TEXT_TYPE.test(type)) ? 'text' : 'file';
}

/** Undefined where the file gives none, or one that is relative to wherever the file was served from. */
function baseUrlOf(root: JsonObject, { shared, own }: Source): string | undefined {
  const schemes = listOf(root.schemes);
  const scheme = schemes.includes('http') && !schemes.includes('https') ? 'http' : 'https';
  const servers: Json = root.host
    ? { url: `${scheme}://${stringOf(root.host)}${stringOf(root.basePath ?? '')}` }
    : [own, shared, root].flatMap(({ servers }) => listOf(servers));
  const { url = '', variables } = objectAt(listOf(servers)[0]);
  const filled = stringOf(url).replace(/\{([^}]*)\}/g, (whole, name) =>
    stringOf(objectAt(objectAt(variables)[name]).default ?? whole),
  );
  return /^https?:\/\/[^{}]+$/i.test(filled) ? filled.replace(/\/+$/, '') : undefined;
}
