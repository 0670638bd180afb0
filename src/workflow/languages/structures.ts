// A part of a message in its service's own form, such as Slack's blocks, of which only some texts are markup.
import { isObject, type JsonObject, readJson, stringsIn, valueAt } from '../json.ts';
import { jsonLanguage } from './index.ts';
import { GAP, type Language, type Write } from './language.ts';

/** The language of the text under `key` of an object in the structure. */
export type LanguageAt = (holder: JsonObject, key: string) => Language | undefined;

/** For a field of an option that is such a structure, whether it is written as YAML or as JSON text. */
export function languageInStructure(field: string, written: JsonObject, at: LanguageAt): Language | undefined {
  const path = field.split(/[.[\]]+/).filter(Boolean);
  return path.length === 1 ? (pieces) => writersInJson(pieces, at) : languageAtPath(written, path, at);
}

function languageAtPath(root: unknown, path: readonly PropertyKey[], at: LanguageAt): Language | undefined {
  const holder = valueAt(root, path.slice(0, -1));
  return isObject(holder) ? at(holder, String(path.at(-1))) : undefined;
}

/** Reads the JSON with a stand-in for each value, to learn which text each of them falls into. */
function writersInJson(pieces: string[], at: LanguageAt): Write[] {
  const inJson = jsonLanguage(pieces);
  const quoted = pieces.join(GAP).replace(/"(?:[^"\\]|\\.)*"|\0/gs, (found) => (found === GAP ? `"${GAP}\\b"` : found));
  const outline = readJson(quoted.replaceAll(GAP, '\\u0000'));
  if (outline === undefined) {
    // A value supplies part of the structure, so any quoted one may be in markup.
    const [cautious] = at({}, 'text')?.(['', '']) ?? [];
    return inJson.map((write) => (text) => write(cautious && readJson(text) === undefined ? cautious(text) : text));
  }
  const inMarkup = [...stringsIn(outline)].flatMap(([text, path]) => {
    const isJson = text === `${GAP}\b`;
    const parts = isJson ? ['', ''] : text.split(GAP);
    const writers = languageAtPath(outline, path, at)?.(parts) ?? parts.slice(1).map(() => undefined);
    return isJson ? writers.map((write) => write && ofJsonString(write)) : writers;
  });
  return inJson.map((write, gap) => (text) => write(inMarkup[gap]?.(text) ?? text));
}

function ofJsonString(write: Write): Write {
  return (json) => {
    const value = readJson(json);
    return typeof value === 'string' ? JSON.stringify(write(value)) : json;
  };
}
