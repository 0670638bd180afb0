import { useQuery } from '@tanstack/react-query';
import { api } from './client.ts';
import { useCan } from './session.ts';

interface WorkflowNames {
  /** The id stands in for one that is deleted, or not yet loaded. */
  nameOf(id: string): string;
  choices: { value: string; label: string }[];
}

const NOT_LOADED: WorkflowNames = { nameOf: (id) => id, choices: [] };

/** Kept apart from the list of workflows, which is fetched again with every execution. */
export function useWorkflowNames(): WorkflowNames {
  const { data = NOT_LOADED } = useQuery({
    queryKey: ['workflow names'],
    async queryFn(): Promise<WorkflowNames> {
      const { workflows } = await api('GET /workflow-names', {});
      const names = new Map(workflows.map(({ id, name }) => [id, name]));
      return {
        nameOf: (id) => names.get(id) ?? id,
        choices: workflows.map(({ id, name }) => ({ value: id, label: name })),
      };
    },
    staleTime: Number.POSITIVE_INFINITY,
    enabled: useCan()('status:read'),
  });
  return data;
}
