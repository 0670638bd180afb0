// What a connector says about its service and its requests.
import type { HttpKindName } from '../../credentials/kinds/index.ts';
import type { FileHandle, Files } from '../../engine/item.ts';
import type { Safety } from '../../engine/journal.ts';
import type { Dialect, ReplyRule } from '../../outbound/http-dialect.ts';
import { MasarError } from '../../workflow/error.ts';
import type { Json } from '../../workflow/json.ts';
import type { Described } from '../http/options.ts';

export { ACTION_KEY } from '../../outbound/http-message.ts';

export interface Service {
  /** The family of its types, such as `google-sheets`. */
  name: string;
  title: string;
  /** The credential's `baseUrl` takes its place. Without one here, the credential must give it. */
  baseUrl?: string;
  /** The kinds of credential that it takes. */
  credentials: readonly HttpKindName[];
  /** A step may go without a credential. */
  anonymous?: boolean;
  /** What a Google service account asks for. */
  scope?: string;
  headers?: Record<string, string>;
  /** The header in which `keyed` requests carry the action's key. Default: `Idempotency-Key`. */
  keyHeader?: string;
  /** How lists are written in a query or a form. Default: `repeat`. */
  arrays?: Described['queryArrays'];
  errors?: Dialect;
  paging?: Paging;
}

/** JSON in which a field that is undefined is left out. */
export type Sparse = Json | undefined | readonly Sparse[] | { readonly [key: string]: Sparse };
export type Fields = Record<string, Sparse>;

export interface Request {
  /** Default: GET. */
  method?: Described['method'];
  /** Added to the base URL; write it with `path`. A whole URL, such as a link in a reply, is used as it is. */
  path: string;
  /** For a part of the service that is usually on another host. */
  baseUrl?: string;
  query?: Fields;
  headers?: Fields;
  json?: Sparse;
  form?: Fields;
  /** Its `file`s are named in `files`, or are the item's. */
  multipart?: Described['multipart'];
  files?: Files;
  /** Text and files, sent one after another. */
  content?: (string | FileHandle)[];
  contentType?: string;
  /** Keeps the reply as a file, or as text. Default: it is JSON. */
  reply?: 'file' | 'text';
  /** Sends no credential, as for a link that carries its own signature. */
  unsigned?: boolean;
  /** Default: `read` for a GET, and otherwise the operation's. */
  safety?: Safety;
  /** Tried before the service's rules, as in `{ status: [404], means: 'done' }`. */
  rules?: ReplyRule[];
  /** The reply in a test or a drill, where the operation could do nothing with `{}`. */
  sample?: () => Json;
  /** A read that shows whether the request was applied. A 404 says no. */
  verify?: Request & {
    /** The reply to go on with, or undefined if the body does not show the action. `key` is what `ACTION_KEY` became. */
    found?(body: never, key: string): Sparse;
    /** Not finding it proves nothing, so the action is then held in doubt and never sent again. */
    provesPresenceOnly?: boolean;
  };
}

/** How to get from one page of a list to the next. Fields of a reply are dotted paths. */
export type Paging = {
  /** Where a request takes the parameters. Default: `query`. */
  in?: 'query' | 'json';
  /** The parameter for the size of a page, and the most that it may be. */
  size?: [parameter: string, most: number];
  /** A field of the reply that is false on the last page. */
  more?: string;
} & (
  | { cursor: [field: string, parameter: string] }
  /** The cursor is a field of the page's last entry. */
  | { after: [field: string, parameter: string] }
  /** A field that holds the next URL, or true for the `Link` header. */
  | { link: string | true }
  | { offset: string }
  /** Numbered from 1. */
  | { page: string }
);

/** For a deletion: a second send finds nothing, and that is what was wanted. */
export const GONE_IS_DONE: Pick<Request, 'safety' | 'rules'> = {
  safety: 'repeatable',
  rules: [{ status: [404, 410], afterDoubt: true, means: 'done' }],
};

/** Keeps each value within its own segment of the path: path`/files/${id}`. */
export function path(parts: readonly string[], ...values: (string | number)[]): string {
  return values.reduce<string>((done, value, index) => {
    if (/^\.{0,2}$/.test(String(value)))
      throw new MasarError('bad-option', `an id is needed after ${done}, and "${value}" is not one`);
    return done + encodeURIComponent(value) + parts[index + 1];
  }, parts[0] ?? '');
}

/** Connectors take a reply to be as its service documents it. Code that trips over another is told of as that. */
export function asBadReply(title: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof TypeError)) throw error;
    const message = `${title} answered with success, but not in the form that it documents; is the address right? (${error.message})`;
    throw new MasarError('bad-reply', message, {}, { cause: error });
  };
}
