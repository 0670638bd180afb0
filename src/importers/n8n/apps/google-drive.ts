import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appPoller, appStep, limitOf, optional, renamed, required, same } from './app.ts';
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
import { earlyDrive } from './google-drive-v1.ts';

export const translators = [
  appStep({
    ...DRIVE,
    node: 'googleDrive',
    versions: [3],
    stale: [
      ...['fileId', 'driveId', 'folderId', 'name', 'inputDataFieldName', 'content', 'sameFolder', 'permissionsUi'],
      ...['searchMethod', 'queryString', 'returnAll', 'limit', 'changeFileContent', 'newUpdatedFileName'],
    ],
    resources: {
      file: {
        upload: (node) => ({
          ...uploading(node),
          from: node.value('inputDataFieldName', 'data'),
          fields: simplified(node),
        }),
        createFromText: (node) => ({
          ...uploading(node),
          text: node.value('content', ''),
          convertTo: node.flag('options.convertToGoogleDocument') ? 'document' : undefined,
          fields: 'id',
        }),
        download,
        copy: (node) => ({
          type: 'copy',
          file: required(node, 'fileId'),
          title: optional(node, 'name'),
          folder: node.flag('sameFolder', true) ? undefined : parentOf(node),
          ...renamed(node, 'options', same('description', 'copyRequiresWriterPermission')),
          fields: FEW_FIELDS,
        }),
        move: (node) => ({ type: 'move', file: required(node, 'fileId'), folder: parentOf(node) }),
        share: share('fileId'),
        deleteFile: remove('fileId'),
        update: (node) => ({
          type: 'update',
          file: required(node, 'fileId'),
          title: optional(node, 'newUpdatedFileName'),
          from: node.flag('changeFileContent') ? node.value('inputDataFieldName', 'data') : undefined,
          ...renamed(node, 'options', { ...UPLOADING, trashed: 'trashed' }),
          ...propertiesOf(node),
          fields: fieldsOf(node, FEW_FIELDS),
        }),
      },
      fileFolder: { search },
      folder: {
        create: (node) => ({
          type: 'create-folder',
          title: optional(node, 'name'),
          folder: parentOf(node),
          color: optional(node, 'options.folderColorRgb'),
          fields: simplified(node),
        }),
        deleteFolder: remove('folderNoRootId'),
        share: share('folderNoRootId'),
      },
    },
  }),
  earlyDrive,
  appPoller(
    {
      ...DRIVE,
      node: 'googleDriveTrigger',
      versions: [1],
      stale: ['fileToWatch', 'folderToWatch', 'options.fileType'],
    },
    (node) => {
      if (node.choice('triggerOn', ['specificFolder', 'specificFile']) === 'specificFile') {
        node.choice('event', ['fileUpdated']);
        return { type: 'file', on: 'updated', file: required(node, 'fileToWatch') };
      }
      const folder = required(node, 'folderToWatch');
      const fileType = node.value('options.fileType', 'all');
      const files = { folder, only: 'files', mimeTypes: fileType === 'all' ? undefined : [fileType] };
      const watched = node.pick<Options>('event', {
        fileCreated: { on: 'created', ...files },
        fileUpdated: { on: 'updated', ...files },
        folderCreated: { on: 'created', folder, only: 'folders' },
        folderUpdated: { on: 'updated', folder, only: 'folders' },
        watchFolderUpdated: { on: 'updated', file: folder },
      });
      return { type: 'file', ...watched };
    },
  ),
];

function chosen(node: NodeReader, path: string, none: string): Json | undefined {
  const value = optional(node, path);
  return value === none ? undefined : value;
}

function parentOf(node: NodeReader): Json {
  return chosen(node, 'folderId', 'root') ?? chosen(node, 'driveId', 'My Drive') ?? 'root';
}

function simplified(node: NodeReader): string | undefined {
  return node.flag('options.simplifyOutput') ? FEW_FIELDS : undefined;
}

function uploading(node: NodeReader): Translation {
  return {
    type: 'upload',
    title: optional(node, 'name'),
    folder: parentOf(node),
    ...renamed(node, 'options', UPLOADING),
    ...propertiesOf(node),
  };
}

function search(node: NodeReader): Translation {
  const words = optional(node, 'queryString');
  const byName = node.choice('searchMethod', ['name', 'query']) === 'name';
  const types = node.value('filter.fileTypes', []);
  const only = node.pick('filter.whatToSearch', { all: undefined, files: 'files', folders: 'folders' });
  return {
    type: 'search',
    ...(byName ? { nameContains: words } : bound(node, words)),
    folder: chosen(node, 'filter.folderId', 'root'),
    drive: chosen(node, 'filter.driveId', 'My Drive'),
    only,
    mimeTypes: only === 'folders' || /^$|\*/.test(String(types)) ? undefined : types,
    trashed: node.value('filter.includeTrashed'),
    fields: fieldsOf(node),
    limit: limitOf(node),
  };
}
