// What every version of the Google Drive node has in common.

import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { optional, renamed, required, same, type Translate } from './app.ts';
import { googleCredentials } from './google.ts';
import { optionalMapAt } from './records.ts';

export const DRIVE = { family: 'google-drive', credentials: googleCredentials('googleDriveOAuth2Api') };
export const FEW_FIELDS = 'kind,id,name,mimeType';
export const UPLOADING = same('keepRevisionForever', 'ocrLanguage', 'useContentAsIndexableText');
const SLIDES = 'application/vnd.openxmlformats-officedocument.presentationml.presentation';

export const share =
  (target: string): Translate =>
  (node) => {
    const at = 'permissionsUi.permissionsValues';
    const { emailAddress, domain, allowFileDiscovery, ...grant } = renamed(node, at, {
      type: 'with',
      ...same('role', 'emailAddress', 'domain', 'allowFileDiscovery'),
    });
    const flags = same(
      'emailMessage',
      'moveToNewOwnersRoot',
      'sendNotificationEmail',
      'transferOwnership',
      'useDomainAdminAccess',
    );
    node.ignore('options.supportsAllDrives', 'options.enforceSingleParent');
    const whom =
      grant.with === 'anyone' || grant.with === 'domain'
        ? { domain: grant.with === 'domain' ? domain : undefined, allowFileDiscovery }
        : { emailAddress };
    return { type: 'share', file: required(node, target), ...grant, ...whom, ...renamed(node, 'options', flags) };
  };

export const remove =
  (target: string): Translate =>
  (node) => ({
    type: 'delete',
    file: required(node, target),
    permanently: node.version < 3 || node.value('options.deletePermanently'),
  });

export function fieldsOf(node: NodeReader, otherwise?: string): Json | undefined {
  const fields = node.value('options.fields', []);
  if (!Array.isArray(fields)) return fields;
  return fields.includes('*') ? '*' : fields.join(',') || otherwise;
}

export function propertiesOf(node: NodeReader): Options {
  return {
    properties: optionalMapAt(node, 'options.propertiesUi.propertyValues'),
    appProperties: optionalMapAt(node, 'options.appPropertiesUi.appPropertyValues'),
  };
}

export function download(node: NodeReader): Translation {
  const early = node.version < 3;
  const format = (name: string, fallback: string): Json =>
    node.value(`options.googleFileConversion.conversion.${name}ToFormat`, fallback);
  return {
    type: 'download',
    file: required(node, 'fileId'),
    into: optional(node, early ? 'binaryPropertyName' : 'options.binaryPropertyName'),
    fileName: optional(node, 'options.fileName'),
    exportAs: {
      document: format(
        'docs',
        early ? 'application/vnd.openxmlformats-officedocument.wordprocessingml.document' : 'text/html',
      ),
      spreadsheet: format('sheets', early ? 'application/x-vnd.oasis.opendocument.spreadsheet' : 'text/csv'),
      presentation: format('slides', SLIDES),
      drawing: format('drawings', 'image/jpeg'),
    },
  };
}
