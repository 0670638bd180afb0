import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import { fieldsOf, lastOfEachName, milliseconds, rowAt } from './http-shared.ts';

const PAGINATION = 'options.pagination.pagination';

/** The pagination of an HTTP Request node. */
export function pagesOf(node: NodeReader): Options | undefined {
  if (node.raw(PAGINATION) === undefined) return undefined;
  const mode = node.choice(`${PAGINATION}.paginationMode`, [
    'updateAParameterInEachRequest',
    'responseContainsNextURL',
    'off',
  ]);
  if (mode === 'off') return undefined;
  const end = node.choice(`${PAGINATION}.paginationCompleteWhen`, [
    'responseIsEmpty',
    'receiveSpecificStatusCodes',
    'other',
  ]);
  const followsUrl = mode === 'responseContainsNextURL';
  const changesTo = (part: string): Json | undefined => {
    const paths = followsUrl ? [] : node.rows(`${PAGINATION}.parameters.parameters`);
    const chosen = paths.filter((path) => node.choice(`${path}.type`, ['qs', 'body', 'headers']) === part);
    return fieldsOf(lastOfEachName(chosen.map((path) => rowAt(node, path))));
  };
  const pause = node.value(`${PAGINATION}.requestInterval`);
  return {
    url: followsUrl ? node.value(`${PAGINATION}.nextURL`, '') : undefined,
    query: changesTo('qs'),
    headers: changesTo('headers'),
    body: changesTo('body'),
    until: end === 'other' ? node.value(`${PAGINATION}.completeExpression`, '') : undefined,
    untilStatus:
      end === 'receiveSpecificStatusCodes' ? node.value(`${PAGINATION}.statusCodesWhenComplete`, '') : undefined,
    max: node.flag(`${PAGINATION}.limitPagesFetched`) ? node.value(`${PAGINATION}.maxRequests`, 100) : undefined,
    pause: pause ? milliseconds(pause) : undefined,
    fromFirst: true,
    keepEnd: true,
  };
}
