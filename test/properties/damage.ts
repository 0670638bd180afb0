// Files as hands, models and other tools leave them: a few small changes away from a good one.
import fc from 'fast-check';
import { builtInName } from '../support/properties.ts';

const JUNK = [
  ...[
    null,
    true,
    false,
    0,
    -1,
    1.5,
    1e21,
    '',
    ' ',
    '7',
    'x',
    '=',
    '={{ $json.a }}',
    '={{ (',
    '{{',
    '%',
    'ب'.repeat(600),
  ],
  ...[[], [null], [[]], ['x'], [{}], {}, { a: 1 }, { value: null }, { toString: 1 }, { __rl: true, value: {} }],
];
const junk = fc.oneof({ arbitrary: fc.constantFrom(...JUNK), weight: 5 }, builtInName);
/** Unlike `fc.nat`, it does not favour the first places. */
const place = fc.noBias(fc.nat(1e6));
const at = (list, number) => list[number % list.length];

function placesIn(holder) {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.entries(holder).flatMap(([key, value]) => [[holder, key], ...placesIn(value)]);
}

function put(holder, key, value) {
  Object.defineProperty(holder, key, {
    value: structuredClone(value),
    enumerable: true,
    writable: true,
    configurable: true,
  });
}

const CHANGES = {
  replace: (holder, key, { value }) => put(holder, key, value),
  remove: (holder, key) => (Array.isArray(holder) ? holder.splice(key, 1) : delete holder[key]),
  repeat: (holder, key, { name }) => put(holder, Array.isArray(holder) ? holder.length : name, holder[key]),
  wrap: (holder, key) => put(holder, key, [holder[key]]),
  quote: (holder, key) => put(holder, key, JSON.stringify(holder[key])),
  misplace: (holder, key, { other }) => put(holder, key, other),
};

/** One of the documents, changed in up to three places. */
export function damaged(documents) {
  const how = fc.constantFrom('replace', 'replace', ...Object.keys(CHANGES));
  const change = fc.record({ how, where: place, from: place, value: junk, name: builtInName });
  return fc.tuple(place, fc.array(change, { minLength: 1, maxLength: 3 })).map(([which, changes]) => {
    const document = structuredClone(at(documents, which));
    for (const { how, where, from, ...given } of changes) {
      const places = placesIn(document);
      if (places.length > 0) CHANGES[how](...at(places, where), { ...given, other: Reflect.get(...at(places, from)) });
    }
    return document;
  });
}

const ATTRIBUTE = / ([\w:]+)="([^"]*)"/g;
const ELEMENT = /<([\w:]+)[^<>]*?(?:\/>|>[^<>]*<\/\1>)/g;
const KIND = /(?<=<(?:\w+:)?)\w+(?:Task|Gateway|Event|EventDefinition)(?=[^<>]*\/>)/g;
const KINDS =
  'task userTask scriptTask receiveTask callActivity subProcess startEvent endEvent boundaryEvent intermediateCatchEvent exclusiveGateway parallelGateway eventBasedGateway timerEventDefinition errorEventDefinition unheardOf';

/** Each replaces one match of its pattern; `other` is another match. */
const XML_CHANGES = [
  [ATTRIBUTE, () => ''],
  [ATTRIBUTE, ([, name], other) => ` ${name}="${other[2]}"`],
  [ATTRIBUTE, ([, name], _, text) => ` ${name}="${text}"`],
  [/(\w+Ref)="([^"]*)"/g, ([, name], other) => `${name}="${other[2]}"`],
  [ELEMENT, () => ''],
  [ELEMENT, ([whole], other) => whole + other[0]],
  [/(?<=>)[^<>]*\w[^<>]*(?=<)/g, (_, __, text) => text],
  [KIND, (_, { index }) => at(KINDS.split(' '), index)],
];

/** One of the diagrams, changed in up to three places outside its drawing. */
export function damagedXml(diagrams) {
  const change = fc.tuple(
    fc.constantFrom(...XML_CHANGES),
    place,
    place,
    junk.filter((each) => typeof each === 'string'),
  );
  return fc.tuple(place, fc.array(change, { minLength: 1, maxLength: 3 })).map(([which, changes]) =>
    changes.reduce(
      (xml, [[pattern, replacement], where, from, text]) => {
        const matches = [...xml.matchAll(pattern)];
        const match = at(matches, where);
        if (!match) return xml;
        return (
          xml.slice(0, match.index) +
          replacement(match, at(matches, from), text) +
          xml.slice(match.index + match[0].length)
        );
      },
      at(diagrams, which).replace(/<(\w+:BPMNDiagram)\b[\s\S]*<\/\1>/, ''),
    ),
  );
}
