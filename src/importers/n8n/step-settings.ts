import type { StepDefinition } from '../../workflow/definition.ts';
import type { N8nNode } from './file.ts';

/** These give up at the first item that fails. */
const FAIL_AS_A_WHOLE = new Set(['splitOut', 'itemLists', 'if', 'filter']);

/** The switches that every n8n node has, as the fields that every step has. */
export function stepSettingsOf(node: N8nNode): Partial<StepDefinition> {
  const onError = node.onError === 'continueErrorOutput' ? 'branch' : handlesErrors(node) ? 'continue' : undefined;
  return {
    onError,
    failedItems: onError && failedItemsOf(node),
    retry: retryOf(node, onError !== undefined),
    once: node.executeOnce || undefined,
    alwaysOutput: node.alwaysOutputData || undefined,
  };
}

export function handlesErrors({ onError, continueOnFail = false }: N8nNode): boolean {
  return onError ? onError !== 'stopWorkflow' : continueOnFail;
}

function failedItemsOf({ type: fullType, parameters, onError }: N8nNode): StepDefinition['failedItems'] {
  const type = fullType.replace('n8n-nodes-base.', '');
  const isCodeForAll = type === 'function' || (type === 'code' && parameters.mode !== 'runOnceForEachItem');
  return {
    error: type === 'httpRequest' ? 'object' : 'text',
    bare: true,
    droppable: onError === 'continueErrorOutput' || undefined,
    itemByItem: !FAIL_AS_A_WHOLE.has(type) && undefined,
    wholeStep: isCodeForAll ? 'error-only' : type === 'executeWorkflow' || type === 'code' ? 'first' : 'unchanged',
  };
}

export function retryOf(
  { retryOnFail, maxTries, waitBetweenTries }: N8nNode,
  handlesErrors: boolean,
): StepDefinition['retry'] {
  // A node that handles its own errors gets exactly the attempts of its file.
  const exact = handlesErrors ? { countRateLimits: true } : {};
  if (retryOnFail)
    return {
      attempts: Math.max(1, Math.round(maxTries)),
      delay: `${Math.max(0, waitBetweenTries)}ms`,
      backoff: 1,
      ...exact,
    };
  // Its author never agreed to a second send, and even a GET may have effects.
  return { ...(handlesErrors && { attempts: 1 }), resendUnanswered: false, ...exact };
}
