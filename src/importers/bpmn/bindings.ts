// What a diagram does not say: which step does a task's work, and who is behind a lane.

import { z } from 'zod';
import { readYaml } from '../../steps/converter/read-yaml.ts';
import { MasarError } from '../../workflow/error.ts';
import { jsonObject } from '../../workflow/fields.ts';
import { firstIssue } from '../../workflow/issues.ts';
import { isObject, type JsonObject } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { parseDocuments } from '../document.ts';
import { attributeOf, type Element, extensionsOf, labelOf } from './model.ts';

const schema = z.strictObject({
  workflow: jsonObject.default({}),
  people: z.record(z.string(), z.union([z.string(), z.array(z.string())])).default({}),
  elements: z.record(z.string(), jsonObject).default({}),
});

export class Bindings {
  /** Fields for every workflow of the diagram, such as `owner`. */
  readonly workflow: JsonObject;
  private readonly people: Map<string, string | string[]>;
  private readonly elements: Map<string, JsonObject>;
  private readonly used = new Set<string>();

  private constructor({ workflow, people, elements }: z.output<typeof schema>) {
    this.workflow = workflow;
    this.people = new Map(Object.entries(people));
    this.elements = new Map(Object.entries(elements));
  }

  static async read(text: string | undefined): Promise<Bindings> {
    const refuse = (message: string, field?: string): never => {
      throw new MasarError('bad-file', `in the bindings file: ${message}`, { field });
    };
    const [document] =
      text === undefined ? [{}] : (await parseDocuments(text).catch((error: Error) => refuse(error.message))).documents;
    const parsed = schema.safeParse(document);
    if (parsed.success) return new Bindings(parsed.data);
    const { message, field } = firstIssue(parsed.error, document);
    return refuse(message, field);
  }

  /** The step or trigger that stands for an element. The file comes before the diagram's own properties. */
  of(element: Element): JsonObject | undefined {
    const keys = [
      element.id,
      labelOf(element),
      extensionsOf(element, 'taskDefinition')[0]?.type,
      extensionsOf(element, 'calledDecision')[0]?.decisionId,
      ...['topic', 'class', 'delegateExpression', 'decisionRef'].map((name) => attributeOf(element, name)),
    ];
    const key = keys.find((each) => each && this.elements.has(each));
    if (key) this.used.add(key);
    const bound = key ? this.elements.get(key) : boundInDiagram(element);
    return bound && !bound.type && bound.workflow ? { ...CALL, ...bound } : bound;
  }

  peopleOf(name: string): string[] | undefined {
    const found = this.people.get(name);
    return found === undefined ? undefined : [found].flat();
  }

  unused(): string[] {
    return [...this.elements.keys()].filter((key) => !this.used.has(key));
  }
}

export const CALL = { type: 'sub-workflow', runs: 'for-each-item', concurrency: 1000 };

function boundInDiagram(element: Element): JsonObject | undefined {
  const property = (name: string): string | undefined =>
    extensionsOf(element, 'properties', 'property').find((each) => each.name === `masar:${name}`)?.value ??
    element.$attrs?.[`masar:${name}`];
  const [workflow, step] = [property('workflow'), property('step')];
  if (step === undefined) return workflow ? { workflow } : undefined;
  if (step.length > limits.inlineLength)
    throw new MasarError(
      'bad-file',
      `the step of "${element.id}" is over the limit of ${limits.inlineLength} characters; put it in the bindings file`,
    );
  const [written] = readYaml(step);
  if (isObject(written)) return written;
  throw new MasarError('bad-file', `masar:step of ${element.id} is not a step, such as { type: http, url: … }`);
}
