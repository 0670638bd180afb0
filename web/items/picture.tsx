import type { ReactNode } from 'react';
import { linkTo } from '../api/client.ts';
import classes from './items.module.css';

/** A file of an execution, which opens at its full size in a new tab. */
export function Picture({ id, blob, name }: { id: string; blob: string; name: string }): ReactNode {
  const url = linkTo('GET /executions/:id/files/:blob', { id, blob, inline: true });
  return (
    <a className={classes.picture} href={url} target="_blank" rel="noreferrer">
      <img src={url} alt={name} loading="lazy" />
    </a>
  );
}
