// A head start on replacing a node that Masar cannot run by a call to its service.
import type { StepDefinition } from '../../workflow/definition.ts';
import { isObject, type Json, type JsonObject, plainJson } from '../../workflow/json.ts';
import { toYaml } from '../../workflow/yaml.ts';
import { parametersOf } from './expressions.ts';
import { nodeFrom } from './file.ts';
import { NodeReader, toNative } from './node-reader.ts';
import { httpRequest } from './nodes/http-request.ts';
import { stepSettingsOf } from './step-settings.ts';

/** What is known is carried over. Nothing is guessed: the rest goes into the note, and a URL may be left to fill in. */
export async function httpStepFor({
  name,
  after,
  note,
  disabled,
  original,
  missing,
}: StepDefinition): Promise<StepDefinition> {
  const written = nodeFrom(isObject(original) ? original : {}, original as Json, [0, 0]);
  const node = { ...written, parameters: parametersOf({ node: written, nodes: [written], previous: undefined }) };
  const isHttp = node.type === httpRequest.nodeType;
  const { credential: moved, ...parameters } = toNative(node.parameters) as JsonObject;
  const [first] = Object.values(node.credentials) as { id?: string; name?: string }[];
  const options = isHttp
    ? httpRequest.translate(new NodeReader(node))
    : { url: parameters.url ?? parameters.endpoint, credential: first?.id ?? first?.name };
  const leftOver = isHttp ? [missing].flat().join('\n') : await toYaml({ [node.type]: parameters });
  const step: Record<string, unknown> = {
    name,
    type: 'http',
    after,
    disabled,
    note: [note, leftOver.trim()].filter(Boolean).join('\n\n'),
    ...stepSettingsOf(node),
    ...plainJson(options),
  };
  // Keys that were typed into the node have become a credential since.
  if (moved) step.credential = step.credential ? [step.credential, moved].flat() : moved;
  return plainJson(step);
}
