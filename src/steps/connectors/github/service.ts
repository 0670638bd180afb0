import { text, type Values } from '../../../workflow/fields.ts';
import { path, type Service } from '../service.ts';

export const GITHUB: Service = {
  name: 'github',
  title: 'GitHub',
  baseUrl: 'https://api.github.com',
  credentials: ['bearer', 'oauth2', 'header'],
  headers: { Accept: 'application/vnd.github+json', 'User-Agent': 'Masar', 'X-GitHub-Api-Version': '2022-11-28' },
  arrays: 'comma',
  errors: {
    messages: ['message', 'errors.0', 'errors.0.field', 'errors.0.code', 'errors.0.message'],
    rules: [
      {
        status: [403, 429],
        header: 'x-ratelimit-remaining',
        is: ['0'],
        means: 'temporary',
        pauseUntilHeader: 'x-ratelimit-reset',
      },
      { status: [403], header: 'retry-after', means: 'temporary' },
      { status: [403, 429], field: 'message', includes: 'rate limit', means: 'temporary', pauseSeconds: 60 },
    ],
  },
  paging: { link: true, size: ['per_page', 100] },
};

/** People paste an address where a name is asked for. */
const nameIn = (address: RegExp) => text.transform((given) => address.exec(given)?.[1] ?? given.trim());

export const owner = nameIn(/^https?:\/\/[^/]+\/([^/?#]+)/).describe(
  'The name or address of the person or organisation.',
);
export const repo = {
  owner,
  repository: nameIn(/^https?:\/\/[^/]+\/[^/]+\/([^/?#]+?)(?:\.git)?(?:$|[/?#])/).describe(
    'The name or address of the repository.',
  ),
};
export type Repo = Values<typeof repo>;

export const repoOf = ({ owner, repository }: Repo): string => path`/repos/${owner}/${repository}`;
export const WHOLE = { items: '' };
