import { IANAZone } from 'luxon';
import type { Workflow } from '../../workflow/definition.ts';
import { isObject, type Json, type JsonObject, stringOf } from '../../workflow/json.ts';
import type { Report } from './report.ts';

/** They are about n8n's editor and statistics, or about a record that Masar always keeps. */
const WITHOUT_EFFECT = new Set([
  'executionOrder',
  'saveExecutionProgress',
  'saveManualExecutions',
  'timeSavedMode',
  'timeSavedPerExecution',
]);
/** The values that ask for nothing. */
const NEUTRAL: Json[] = ['DEFAULT', '', null, false, -1, 0];
const KEPT_ANYWAY = 'Masar keeps the data of every execution, since recovery needs it';

/** By setting: a value that asks for what Masar does anyway, and what Masar does instead of any other. */
const NOT_CARRIED = new Map<string, [Json, string]>([
  [
    'executionTimeout',
    [null, 'an execution has no overall time limit; each action and each piece of code has its own'],
  ],
  ['saveDataErrorExecution', ['all', KEPT_ANYWAY]],
  ['saveDataSuccessExecution', ['all', KEPT_ANYWAY]],
  ['callerPolicy', ['workflowsFromSameOwner', 'any published workflow may call this one']],
  ['callerIds', [null, 'any published workflow may call this one']],
  ['binaryMode', ['separate', 'files stay apart from the fields of an item']],
]);

/** Each setting is carried over or reported. */
export function settingsOf(document: JsonObject, report: Report): Workflow['settings'] {
  const settings = isObject(document.settings) ? document.settings : {};
  // An export leaves out the zone of its server, which n8n takes from this variable.
  let timezone = [process.env.GENERIC_TIMEZONE].find((zone) => zone && IANAZone.isValidZone(zone));
  let errorWorkflow: string | undefined;
  for (const [name, value] of Object.entries(settings)) {
    const [same, instead = 'Masar has no such setting'] = NOT_CARRIED.get(name) ?? [];
    if (WITHOUT_EFFECT.has(name) || NEUTRAL.includes(value) || value === same) continue;
    if (name === 'callerPolicy' && value === 'any') continue;
    if (name === 'errorWorkflow' && typeof value !== 'object') errorWorkflow = stringOf(value);
    else if (name === 'timezone' && IANAZone.isValidZone(stringOf(value))) timezone = stringOf(value);
    else {
      const reason = name === 'timezone' ? `there is no such time zone, so ${timezone ?? 'UTC'} is used` : instead;
      report.warn(
        'setting-not-carried',
        `${JSON.stringify(value)} was not carried over: ${reason}`,
        undefined,
        `settings.${name}`,
      );
    }
  }
  reportStoredData(document, report);
  return {
    timezone,
    errorWorkflow,
    order: settings.executionOrder === 'v1' ? 'depth-first' : 'breadth-first',
    pullInputs: settings.executionOrder !== 'v1' || undefined,
    swallowExpressionErrors: true,
    monthFirst: true,
    verbatimValues: true,
    optionalFilters: true,
  };
}

function reportStoredData({ pinData, staticData }: JsonObject, report: Report): void {
  for (const node of Object.keys(isObject(pinData) ? pinData : {}))
    report.note(
      'pinned-data',
      'its pinned test data was left out; published workflows do not use it in n8n either',
      node,
    );
  if (staticData && Object.keys(staticData).length > 0) {
    const message = 'what the workflow remembered in n8n was not carried over; it starts with nothing';
    report.warn('static-data', message, undefined, 'staticData');
  }
}
