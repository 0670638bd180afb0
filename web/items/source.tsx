import { IconPaperclip } from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { type EntryOf, linkTo } from '../api/client.ts';
import { useFormat } from '../i18n/format.ts';
import classes from './items.module.css';
import { Picture } from './picture.tsx';

export type ShownItem = Pick<EntryOf<'GET /executions/:id/items'>, 'json' | 'files'>;

/** Items that need not all be in memory. An array is one. */
export interface ItemSource {
  length: number;
  /** Nothing while the item is on its way. */
  at(index: number): ShownItem | undefined;
  /** Hears which items are in sight. */
  show?(first: number, last: number): void;
  /** The execution that carries their files. */
  execution?: string;
}

/** The pictures that the server lets a browser show. An SVG could hold a script, so it is only downloaded. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;

export function Files({ item, source }: { item: ShownItem; source: ItemSource }): ReactNode {
  const format = useFormat();
  const id = source.execution;
  return Object.entries(item.files ?? {}).map(([name, { blob, fileName, mimeType, size }]) => (
    <Fragment key={name}>
      {id && PICTURE.test(mimeType) && <Picture id={id} blob={blob} name={fileName ?? name} />}
      <a
        className={classes.file}
        href={id && linkTo('GET /executions/:id/files/:blob', { id, blob })}
        title={name}
        download
      >
        <IconPaperclip size={13} />
        <bdi>{fileName ?? name}</bdi> <bdi className="muted">{format.bytes(size)}</bdi>
      </a>
    </Fragment>
  ));
}
