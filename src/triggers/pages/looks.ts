import type { z } from 'zod';
import { MasarError } from '../../workflow/error.ts';
import { firstIssue } from '../../workflow/issues.ts';
import { type JsonObject, stringsIn } from '../../workflow/json.ts';
import { isTemplate } from '../../workflow/template.ts';
import type { ActiveTrigger } from '../define.ts';
import { eventScope } from '../event-scope.ts';

/** The options that say how a page looks, which the trigger defers. Their expressions see the query as `$json.query`. */
export function looksOf<Looks>(
  trigger: ActiveTrigger<unknown>,
  schema: z.ZodObject & z.ZodType<Looks>,
): (query: JsonObject) => Promise<Looks> {
  const { expressions, engine, plan, name } = trigger;
  const written = Object.entries(expressions.written).filter(([key]) => key in schema.shape);
  if (![...stringsIn(written)].some(([text]) => isTemplate(text))) {
    const fixed = schema.parse(Object.fromEntries(written)) as Looks;
    return async () => fixed;
  }
  return async (query) => {
    try {
      const scope = eventScope(trigger, [{ json: { query } }]);
      const values: Record<string, unknown> = {};
      for (const [key] of written) values[key] = await expressions.evaluate(key, scope, 0);
      const parsed = schema.safeParse(values);
      if (parsed.success) return parsed.data as Looks;
      const { message, field } = firstIssue(parsed.error, values);
      throw new MasarError('bad-option', `${field}: ${message}`);
    } catch (error) {
      // The cause is for the operator, not for whoever opens the page.
      engine.ports.observer.trouble(`making the page of "${name}" in ${plan.version.workflowId}`, error);
      throw new MasarError('unavailable', 'the page cannot be shown at the moment');
    }
  };
}
