import { Anchor, type AnchorProps } from '@mantine/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';

export function ExecutionLink({ id, ...rest }: AnchorProps & { id: string; children: ReactNode }): ReactNode {
  return <Anchor {...rest} renderRoot={(props) => <Link {...props} to="/executions/$id" params={{ id }} />} />;
}
