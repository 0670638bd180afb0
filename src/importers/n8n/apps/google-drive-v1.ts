// Versions 1 and 2 of the Google Drive node.
import type { NodeReader } from '../node-reader.ts';
import type { Translation } from '../translator.ts';
import { appStep, optional, renamed, required } from './app.ts';
import { bound } from './bound.ts';
import {
  DRIVE,
  download,
  FEW_FIELDS,
  fieldsOf,
  propertiesOf,
  remove,
  share,
  UPLOADING,
} from './google-drive-shared.ts';

export const earlyDrive = appStep({
  ...DRIVE,
  node: 'googleDrive',
  versions: [1, 2],
  stale: ['fileId', 'name', 'binaryPropertyName', 'fileContent', 'queryString', 'queryFilters'],
  resources: {
    file: {
      upload: (node) => ({
        type: 'upload',
        title: optional(node, 'name'),
        folder: optional(node, 'parents.0'),
        ...(node.flag('binaryData')
          ? { from: node.value('binaryPropertyName', 'data') }
          : { text: node.value('fileContent', '') }),
        ...propertiesOf(node),
        fields: node.flag('resolveData') ? undefined : FEW_FIELDS,
      }),
      download,
      copy: (node) => ({
        type: 'copy',
        file: required(node, 'fileId'),
        ...renamed(node, 'options', { name: 'title', 'parents.0': 'folder' }),
        fields: fieldsOf(node, 'id,name'),
      }),
      list: earlySearch,
      share: share('fileId'),
      delete: remove('fileId'),
      update: (node) => ({
        type: 'update',
        file: required(node, 'fileId'),
        ...renamed(node, 'updateFields', { ...UPLOADING, fileName: 'title', trashed: 'trashed' }),
        fields: fieldsOf(node, FEW_FIELDS),
      }),
    },
    folder: {
      create: (node) => ({
        type: 'create-folder',
        title: optional(node, 'name'),
        folder: optional(node, 'options.parents.0'),
        fields: 'id,name',
      }),
      delete: remove('fileId'),
      share: share('fileId'),
    },
  },
});

function earlySearch(node: NodeReader): Translation {
  node.choice('options.corpora', ['user', 'drive', 'allDrives']);
  const common = {
    type: 'search',
    drive: optional(node, 'options.driveId'),
    trashed: true,
    fields: fieldsOf(node),
    limit: node.value('limit', 50),
  };
  if (node.flag('useQueryString')) return { ...common, ...bound(node, optional(node, 'queryString')) };
  const names = node.rows('queryFilters.name');
  const types = node.rows('queryFilters.mimeType').map((row) => {
    const type = node.value(`${row}.mimeType`, 'application/vnd.google-apps.file');
    return type === 'custom' ? node.value(`${row}.customMimeType`, '') : type;
  });
  return {
    ...common,
    query:
      names
        .map((row) => `name ${node.pick(`${row}.operation`, { contains: 'contains', is: '=', isNot: '!=' })} ?`)
        .join(' or ') || undefined,
    values: names.map((row) => node.value(`${row}.value`, '')),
    mimeTypes: types,
  };
}
