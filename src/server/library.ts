import { FUNCTION_STEP, Plan, type Version } from '../engine/plan.ts';
import type { Library } from '../engine/ports.ts';
import type { StepType } from '../engine/step.ts';
import type { StepRun } from '../engine/step-run.ts';
import { Planner } from '../sdk/built-in.ts';
import { awaitCode, type Codebase } from '../sdk/codebase.ts';
import { customOf, runnable } from '../sdk/custom.ts';
import { functionStep } from '../sdk/function-step.ts';
import type { Services } from '../steps/define.ts';
import type { Queries } from '../store/database.ts';
import { findWorkflow, readVersion } from '../store/workflows.ts';
import { familyOf, typesIn } from '../workflow/declaration.ts';
import { optionsOf, stepFields } from '../workflow/definition.ts';
import { catalog } from './catalog.ts';
import type { ImportedConnectors } from './imported-connectors.ts';

/** Prepares each version once; a version never changes. */
export function createLibrary(
  queries: Queries,
  services: Services,
  codebase: Codebase,
  connectors: ImportedConnectors,
): Library {
  const plans = new Map<string, Plan>();
  async function prepare(version: Version): Promise<Plan> {
    const plan = plans.get(version.id) ?? (await planOf(version, services, codebase));
    plans.set(version.id, plan);
    return plan;
  }
  async function version(id: string): Promise<Plan> {
    // The version may use a connector that another process has only just stored.
    if (!plans.has(id)) await connectors.refresh();
    return plans.get(id) ?? prepare(await readVersion(queries, id));
  }
  async function published(workflowId: string): Promise<Plan | undefined> {
    const id = (await findWorkflow(queries, workflowId))?.publishedVersion;
    return id ? version(id) : undefined;
  }
  return { prepare, version, published };
}

/** What the steps and triggers of a version are offered: of the credentials, only those that it may use. */
export function servicesFor({ id }: Version, services: Services): Services {
  return { ...services, credentials: services.credentials.usedBy(id) };
}

async function planOf(version: Version, all: Services, codebase: Codebase): Promise<Plan> {
  const types = typesIn(version.workflow);
  await catalog.load(types);
  const services = servicesFor(version, all);
  const steps = new Map<string, StepType>();
  for (const type of types) {
    const step = catalog.steps.get(type);
    // An imported connector may be replaced while the plan lives.
    const isOfFamily = catalog.families.has(familyOf(type));
    if (step)
      steps.set(type, {
        ...step,
        run: (context) => (isOfFamily ? (catalog.steps.get(type) ?? step) : step).run(context, services),
      });
  }
  const { code, steps: drawn } = version.workflow;
  const ofUsers = drawn.filter(({ type }) => !steps.has(type) || customOf(catalog.steps.get(type)));
  for (const { type } of ofUsers) {
    const names = ofUsers.flatMap((step) => (step.type === type ? Object.keys(optionsOf(step, stepFields)) : []));
    const step = runnable(type, names, (context) =>
      awaitCode(context as StepRun, `the step type "${type}"`, () => customOf(catalog.steps.get(type))),
    );
    steps.set(type, { ...step, run: (context) => step.run(context, services) });
  }
  if (code) steps.set(FUNCTION_STEP.type, functionStep(codebase, new Planner(catalog, services)));
  return new Plan(version, { ...catalog, steps }, services.expressions);
}
