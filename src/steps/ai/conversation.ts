// The turns that it takes to get one answer. Run again, it finds each turn and each use of a tool in the journal.
import type { ModelMessage, ToolResultPart } from 'ai';
import { failureOf, isUnavailable, MasarError } from '../../workflow/error.ts';
import { isObject, type Json, type JsonObject, valueAt } from '../../workflow/json.ts';
import { limits } from '../../workflow/limits.ts';
import { Attachments } from './attachments.ts';
import type { Work } from './endpoint.ts';
import type { AskingOptions, ChatModel } from './options.ts';
import { conform, jsonIn, objectSchema, plainest, validatorOf } from './schema.ts';
import type { Toolkit } from './toolkit.ts';
import { type ToolCall, type ToolOffer, type Turn, takeTurn } from './turn.ts';

export interface Rules extends AskingOptions {
  schema?: JsonObject | undefined;
  enforceSchema?: boolean;
  answerTool?: string | undefined;
  repairs?: number;
  repairModel?: ChatModel | undefined;
  maxTurns?: number;
  maxTokens?: number | 'none';
  answerAtLimit?: string | undefined;
}

/** What a step's `shape` sees as `$response`. */
export type Answer = {
  text: string;
  /** Held to the schema. With none, the JSON in the text, or else the text. */
  json: Json;
  usage: Turn['usage'] & { totalTokens: number };
  toolUses: { tool: string; arguments: Json; reply: string }[];
  body: Json;
};

export class Conversation {
  readonly attachments: Attachments;
  private readonly work: Work;
  private readonly rules: Rules;
  private readonly toolkit: Toolkit | undefined;
  private readonly usage = { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  private readonly toolUses: Answer['toolUses'] = [];
  private turns = 0;

  constructor(work: Work, rules: Rules, toolkit?: Toolkit) {
    this.attachments = new Attachments(work);
    this.work = work;
    this.rules = rules;
    this.toolkit = toolkit;
  }

  ask(system: string, prompt: string): Promise<Answer> {
    return this.answer([
      ...(system ? [{ role: 'system' as const, content: system }] : []),
      { role: 'user', content: prompt },
    ]);
  }

  async answer(opening: ModelMessage[]): Promise<Answer> {
    const { schema, answerTool, repairs = 0, repairModel, maxTurns = 1, answerAtLimit } = this.rules;
    const messages = schema ? withFormat(opening, schema, answerTool) : [...opening];
    let repaired = 0;
    for (let taken = 1; ; taken++) {
      const turn = await this.turn(messages, repaired > 0 ? repairModel : undefined);
      const { text, calls, said, body } = turn;
      const answered = (json: Json): Answer => ({ text, json, usage: this.usage, toolUses: this.toolUses, body });
      messages.push(...said);

      const final = calls.find(({ name }) => name === answerTool);
      if (calls.length > 0 && !(final && calls.length === 1)) {
        const limit = this.limitReached(taken - repaired >= maxTurns, calls);
        if (limit && answerAtLimit === undefined) throw new MasarError('agent-limit', limit);
        if (limit) return { ...answered(this.stopAt(limit)), text: String(answerAtLimit) };
        messages.push({ role: 'tool', content: await this.useTools(turn) });
        continue;
      }
      if (!schema) return answered(jsonIn(text) ?? text);

      const found = fitted(final ? final.input : jsonIn(text), schema, final !== undefined);
      if ('value' in found) return answered(found.value);
      if (repaired++ >= repairs)
        throw new MasarError('bad-answer', `the model's answer does not fit the schema: ${found.problem}`, {
          details: final?.input ?? text,
        });
      const complaint = `That does not fit the schema: ${found.problem}. Give the whole answer again, corrected.`;
      messages.push(
        final ? { role: 'tool', content: [resultOf(final, complaint)] } : { role: 'user', content: complaint },
      );
    }
  }

  private limitReached(isLastTurn: boolean, calls: ToolCall[]): string | undefined {
    const { maxTurns = 1, maxTokens = 'none' } = this.rules;
    const { totalTokens } = this.usage;
    if (isLastTurn) return `the model had no answer after ${maxTurns} turns, which is the limit set by \`maxTurns\``;
    if (maxTokens !== 'none' && totalTokens >= maxTokens)
      return `the model had no answer after ${totalTokens} tokens, and \`maxTokens\` sets a limit of ${maxTokens}`;
    if (calls.length <= limits.toolUsesPerTurn) return undefined;
    return `the model asked for ${calls.length} tools in one turn, over the limit of ${limits.toolUsesPerTurn}`;
  }

  private stopAt(limit: string): string {
    const { context, index } = this.work;
    context.remember(`limit/${index}`, () => {
      context.log('warn', limit);
      return true;
    });
    return String(this.rules.answerAtLimit);
  }

  private async useTools({ name: turn, calls }: Turn & { name: string }): Promise<ToolResultPart[]> {
    const results: ToolResultPart[] = [];
    for (const [place, call] of calls.entries()) {
      const reply =
        call.name === this.rules.answerTool
          ? 'Not taken: give the answer alone, once you have the results of the other tools.'
          : ((await this.toolkit?.use(`${turn}-${place}`, call.name, call.input))?.text ??
            'Error: there are no tools.');
      this.toolUses.push({ tool: call.name, arguments: call.input, reply });
      results.push(resultOf(call, reply));
    }
    return results;
  }

  private async turn(messages: ModelMessage[], other: ChatModel | undefined): Promise<Turn & { name: string }> {
    const { context, index } = this.work;
    const { model, fallback, schema, enforceSchema, answerTool } = this.rules;
    const number = ++this.turns;
    const tools = [...(this.toolkit?.offers ?? []), ...(schema && answerTool ? [offerOf(answerTool, schema)] : [])];
    const sample = (): JsonObject =>
      schema && answerTool ? { calls: [{ tool: answerTool, input: plainest(schema) }] } : { says: plainest(schema) };
    const question = {
      sample,
      messages,
      tools,
      attachments: this.attachments,
      enforce: enforceSchema ? schema : undefined,
    };
    const take = async (name: string, asked: ChatModel, hasStandBy = false): Promise<Turn & { name: string }> =>
      this.counted({ name, ...(await takeTurn(this.work, { ...question, name, model: asked, hasStandBy })) });
    if (other || !fallback) return take(`turn-${number}`, other ?? model);

    const fellBackAt = `fallback/${index}`;
    if (number < Number(context.recall(fellBackAt) ?? Number.POSITIVE_INFINITY)) {
      try {
        return await take(`turn-${number}`, model, true);
      } catch (error) {
        if (isUnavailable(error)) throw error;
        context.log('warn', `${fallback.name} takes over from ${model.name}: ${failureOf(error).message}`);
        context.remember(fellBackAt, () => number);
      }
    }
    return take(`fallback-${number}`, fallback);
  }

  private counted<Taken extends Turn>(turn: Taken): Taken {
    const { inputTokens, outputTokens } = turn.usage;
    this.usage.inputTokens += inputTokens;
    this.usage.outputTokens += outputTokens;
    this.usage.totalTokens += inputTokens + outputTokens;
    if (turn.cutOffBy && !this.rules.acceptCutOff)
      throw new MasarError('cut-off', `the model's answer was cut off by ${turn.cutOffBy}`, { details: turn.text });
    return turn;
  }
}

function withFormat(opening: ModelMessage[], schema: JsonObject, answerTool: string | undefined): ModelMessage[] {
  // A schema that is of no use fails the item before anything is paid for.
  validatorOf(schema, 'schema');
  const format = answerTool
    ? `When you have your final answer, give it by calling the tool ${answerTool}, and in no other way.`
    : `Give your final answer as JSON alone, with no other text. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;
  const [first, ...rest] = opening;
  return first?.role === 'system'
    ? [{ role: 'system', content: `${first.content}\n\n${format}` }, ...rest]
    : [{ role: 'system', content: format }, ...opening];
}

function offerOf(name: string, { definitions, $defs, ...schema }: JsonObject): ToolOffer {
  const inputSchema = objectSchema([{ name: 'output', schema, required: true }]);
  // References count from the top of the whole.
  const shared = { ...(definitions && { definitions }), ...($defs && { $defs }) };
  return { name, description: 'Gives the final answer.', inputSchema: { ...inputSchema, ...shared } };
}

/** The answer tool takes the answer as `output`, and models write it so in text too. */
function fitted(given: Json | undefined, schema: JsonObject, byTool: boolean): ReturnType<typeof conform> {
  if (given === undefined) return { problem: 'it is not JSON' };
  const isWrapped = isObject(given) && Object.keys(given).join() === 'output';
  if (!isWrapped) return conform(given, schema, 'schema');
  const meansIt = valueAt(schema, ['properties', 'output']) !== undefined;
  const [inner, whole] = [conform(given.output ?? null, schema, 'schema'), conform(given, schema, 'schema')];
  if (!meansIt) return inner;
  return byTool && valueAt(given, ['output', 'output']) !== undefined ? inner : 'value' in whole ? whole : inner;
}

function resultOf({ id, name }: ToolCall, value: string): ToolResultPart {
  return { type: 'tool-result', toolCallId: id, toolName: name, output: { type: 'text', value } };
}
