// n8n keeps a service's webhook secret with the key to its API. Here it is a credential of its own.
import { isObject, type JsonObject, stringOf } from '../../../workflow/json.ts';

export const SIGNING_TYPE = 'signingSecret';

const SECRET_FIELDS = new Map([
  ['hubspotDeveloperApi', 'clientSecret'],
  ['shopifyAccessTokenApi', 'appSecretKey'],
  ['shopifyApi', 'sharedSecret'],
  ['shopifyOAuth2Api', 'clientSecret'],
  ['slackApi', 'signatureSecret'],
  ['stripeApi', 'signatureSecret'],
  ['whatsAppTriggerApi', 'clientSecret'],
]);

export function signingReference(reference: unknown): string {
  return `${reference}-signing`;
}

/** An exported credential, and one more for its signing secret if it has one. */
export function withSigningSecret(document: JsonObject): JsonObject[] {
  const { type, data, name = type, id = name } = document;
  const field = SECRET_FIELDS.get(stringOf(type));
  const secret = field && isObject(data) && data[field];
  if (!secret) return [document];
  const signing = { id: signingReference(id), name: signingReference(name), type: SIGNING_TYPE, data: { secret } };
  // These types are for a trigger alone.
  return type === 'whatsAppTriggerApi' || type === 'hubspotDeveloperApi' ? [signing] : [document, signing];
}
