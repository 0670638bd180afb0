import type { z } from 'zod';
import type { Version } from '../../engine/plan.ts';
import type { Queries } from '../../store/database.ts';
import { readVersion, readVersions } from '../../store/workflows.ts';
import { workflowSchema } from '../../workflow/definition.ts';
import { stringsIn } from '../../workflow/json.ts';

const rules = workflowSchema.pick({ expect: true, deadLetters: true, alerts: true, settings: true }).strip();

/** A version without its steps, and with the defaults of what the monitors go by. */
export type Definition = Version & z.output<typeof rules> & { awaitedMessages: string[] };

const everyDatabase = new WeakMap<Queries, Definitions>();

/** Reads each version once, and keeps only the little that monitors and lists need. */
export class Definitions {
  private readonly queries: Queries;
  private readonly known = new Map<string, Definition>();

  private constructor(queries: Queries) {
    this.queries = queries;
  }

  static in(queries: Queries): Definitions {
    const definitions = everyDatabase.get(queries) ?? new Definitions(queries);
    everyDatabase.set(queries, definitions);
    return definitions;
  }

  async of(versionId: string): Promise<Definition> {
    return this.known.get(versionId) ?? this.keep(await readVersion(this.queries, versionId));
  }

  /** Spares `of` a query for each of these. */
  async load(versionIds: string[]): Promise<void> {
    const lacking = versionIds.filter((id) => !this.known.has(id));
    for await (const version of readVersions(this.queries, lacking)) this.keep(version);
  }

  private keep({ workflow, ...ids }: Version): Definition {
    const awaitedMessages = workflow.steps.flatMap(({ events }) =>
      [...stringsIn(events)].flatMap(([text, path]) => (path.at(-1) === 'message' ? text : [])),
    );
    const definition = {
      ...ids,
      awaitedMessages,
      ...rules.parse(workflow),
      workflow: { ...workflow, steps: [], canvas: undefined },
    };
    this.known.set(ids.id, definition);
    return definition;
  }
}
