export const claims = ['create index trigger_claims_by_workflow on trigger_claims (workflow_id)'];
