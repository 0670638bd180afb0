import { useDebouncedValue } from '@mantine/hooks';
import { useQueries } from '@tanstack/react-query';
import { type ReactNode, useCallback, useState } from 'react';
import { api, type InputOf } from '../api/client.ts';
import { Failed, Loading } from '../ui/states.tsx';
import { ItemsViewer, type ItemsViewerProps } from './items-viewer.tsx';
import type { ItemSource } from './source.tsx';

const ENDPOINT = 'GET /executions/:id/items';
const PAGE = 200;
/** Dragging the scroll bar passes many pages that nobody looks at. */
const SETTLE_MS = 40;

interface Props extends Omit<ItemsViewerProps, 'items'> {
  of: Pick<InputOf<typeof ENDPOINT>, 'id' | 'step' | 'run' | 'input' | 'output'>;
}

/** What a step of an execution put out or was given, fetched as it scrolls into sight. */
export function StepItems(props: Props): ReactNode {
  return <Pages key={JSON.stringify(props.of)} {...props} />;
}

function Pages({ of, instead, ...rest }: Props): ReactNode {
  const [middle, setMiddle] = useState(0);
  const [near] = useDebouncedValue(middle, SETTLE_MS);
  const show = useCallback((first: number, last: number) => setMiddle(Math.round((first + last) / 2 / PAGE)), []);
  const numbers = [...new Set([0, Math.max(near - 1, 0), near])];
  const pages = useQueries({
    queries: numbers.map((number) => {
      const input = { ...of, offset: number * PAGE, limit: PAGE };
      return { queryKey: [ENDPOINT, input], queryFn: () => api(ENDPOINT, input), gcTime: 30_000 };
    }),
  });
  const total = pages[0]?.data?.total;
  const items: ItemSource = {
    length: total ?? 0,
    at: (index) => pages[numbers.indexOf(Math.floor(index / PAGE))]?.data?.data[index % PAGE],
    show,
    execution: of.id,
  };
  const failed = pages.find(({ data, error }) => error && !data);
  const state = failed ? <Failed error={failed.error} retry={failed.refetch} /> : total === undefined && <Loading />;
  return <ItemsViewer items={items} instead={instead || state} {...rest} />;
}
