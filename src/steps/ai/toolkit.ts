// The tools of an agent, for one item: what the model is offered, and what comes of using one.
import type { Template } from '../../engine/expressions.ts';
import type { PlannedStep } from '../../engine/plan.ts';
import type { Use } from '../../engine/tools.ts';
import { statedSafety } from '../../workflow/effect.ts';
import { failureOf, MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, spelled } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { mayChange } from '../../workflow/tools.ts';
import { type Approval, refusalOf } from './approval.ts';
import { argumentsAskedBy } from './arguments.ts';
import type { Work } from './endpoint.ts';
import { conform } from './schema.ts';
import type { ToolOffer } from './turn.ts';

interface Tool extends ToolOffer {
  step: PlannedStep;
  changes: boolean;
  /** Its name in the toolbox that it is from. */
  inside?: string;
}

export interface ToolReply {
  text: string;
  failed: boolean;
}

interface Prepared {
  inputSchema: JsonObject;
  description: Template;
  reply: Template;
}

const preparedTools = new WeakMap<PlannedStep, Prepared>();
const LONGEST_NAME = 64;

export class Toolkit {
  private readonly work: Work;
  private readonly approval: Approval;
  private readonly tools = new Map<string, Tool>();

  private constructor(work: Work, approval: Approval) {
    this.work = work;
    this.approval = approval;
  }

  static async open(work: Work, names: readonly string[], approval: Approval): Promise<Toolkit> {
    const toolkit = new Toolkit(work, approval);
    for (const name of new Set(names)) {
      const step = work.context.toolNamed(name);
      if (!step.disabled) await (step.kind.toolbox ? toolkit.unpack(step) : toolkit.addStep(step));
    }
    return toolkit;
  }

  get offers(): Tool[] {
    return [...this.tools.values()];
  }

  /** `name` tells it from the item's other uses. What goes wrong is the model's to hear, unless the tool is `fatal`. */
  async use(name: string, wanted: string, input: Json): Promise<ToolReply> {
    const tool = this.tools.get(wanted);
    if (!tool) return failed(`there is no tool named ${wanted}; there are ${[...this.tools.keys()].join(', ')}`);
    if (!isObject(input)) return failed('the arguments are not a JSON object');
    const { step, inside, changes } = tool;
    // The owner of a toolbox checks the arguments itself, against schemas that may be of any dialect.
    const checked = inside ? { value: input } : conform(input, tool.inputSchema, 'tool.arguments');
    if ('problem' in checked) return failed(`the arguments do not fit: ${checked.problem}`);
    const given = checked.value as JsonObject;

    if (step.tool?.approval ?? changes) {
      const title = inside ? `${step.name}: ${inside}` : step.name;
      const refusal = await refusalOf(this.work, this.approval, { name, title, arguments: given });
      if (refusal) return { text: refusal, failed: true };
    }
    const passed = inside ? { name: inside, arguments: given, readOnly: !changes } : given;
    return this.run(step, { name, step: step.name, arguments: passed, fatal: step.tool?.fatal ?? changes });
  }

  private async run(step: PlannedStep, use: Use): Promise<ToolReply> {
    const { context, index } = this.work;
    try {
      const items = (await context.use(index, use)).map(({ json }) => json);
      const own = step.tool?.reply === undefined ? undefined : await this.fill(step, 'reply', { $response: items });
      return { text: withinLimit(spelled(own ?? items)), failed: false };
    } catch (error) {
      const { code, message } = failureOf(error);
      const whole = `the tool "${step.name}" failed: ${message}`;
      if (use.fatal) throw new MasarError(code, whole);
      context.remember(`told/${index}/${use.name}`, () => {
        context.log('warn', `${whole}; the model was told`);
        return true;
      });
      return failed(message);
    }
  }

  private async addStep(step: PlannedStep): Promise<void> {
    const declared = step.kind.effect?.(step.options.written)?.safety;
    this.add({
      step,
      name: step.tool?.name ?? step.name,
      description: spelled((await this.fill(step, 'description')) ?? ''),
      inputSchema: this.prepared(step).inputSchema,
      changes: mayChange(step.type, declared && statedSafety(declared, step.repeatable)),
    });
  }

  private async unpack(step: PlannedStep): Promise<void> {
    const { context, index } = this.work;
    const listed = await context.use(index, { name: `list-${step.tag}`, step: step.name, arguments: {}, fatal: true });
    for (const { json } of listed) {
      const { name, description, inputSchema, readOnly } = json as unknown as ToolOffer & { readOnly: boolean };
      this.add({ step, name, inside: name, description, inputSchema, changes: !readOnly });
    }
  }

  /** Every provider takes a name of Latin letters, digits, dashes and underscores that starts with no digit. */
  private add(tool: Tool): void {
    if (this.tools.size >= limits.toolsPerAgent)
      throw new MasarError('too-large', `there are more than the limit of ${limits.toolsPerAgent}`, { field: 'tools' });
    const latin = tool.name.replace(/[^\w-]+/g, '_');
    const base = /[a-z]/i.test(latin) ? latin.replace(/^(?=[\d-])/, '_') : 'tool';
    let name = base.slice(0, LONGEST_NAME);
    for (let number = 2; this.tools.has(name); number++) name = `${base.slice(0, LONGEST_NAME - 5)}_${number}`;
    // A name in another script still tells the model something.
    const description = /[^\0-\x7f]/.test(tool.name) ? `${tool.name}: ${tool.description}` : tool.description;
    this.tools.set(name, { ...tool, name, description });
  }

  private async fill(step: PlannedStep, field: 'description' | 'reply', extra?: JsonObject): Promise<Json | undefined> {
    const [filled] = await this.prepared(step)[field].fill(this.work.context, [this.work.index], extra);
    if (filled instanceof MasarError) throw filled;
    return filled?.tool && (filled.tool as JsonObject)[field];
  }

  private prepared(step: PlannedStep): Prepared {
    const { expressions } = this.work.services;
    const { description = step.kind.summary, reply = null, arguments: declared } = step.tool ?? {};
    const prepared = preparedTools.get(step) ?? {
      inputSchema: declared ?? argumentsAskedBy(step.options.written),
      description: expressions.compile({ tool: { description } }),
      reply: expressions.compile({ tool: { reply } }),
    };
    preparedTools.set(step, prepared);
    return prepared;
  }
}

function failed(message: string): ToolReply {
  return { text: withinLimit(`Error: ${message}`), failed: true };
}

function withinLimit(text: string): string {
  const most = limits.toolReplyLength;
  return text.length <= most
    ? text
    : `${text.slice(0, most)}\n[Cut off here: the result has ${text.length} characters.]`;
}
