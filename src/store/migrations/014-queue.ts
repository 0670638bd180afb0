export const queue = ["create index executions_queued on executions (workflow_id) where status = 'queued'"];
