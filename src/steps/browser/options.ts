import { z } from 'zod';
import { duration, text } from '../../workflow/fields.ts';
import { HOUR } from '../../workflow/time.ts';

const selector = z.string().min(1);

const target = z.union(
  [
    selector,
    z
      .strictObject({
        selector: selector.optional().describe('A CSS selector, or an XPath that starts with `//`.'),
        role: selector.optional().describe('Its ARIA role, such as `button`, `link` or `row`.'),
        label: text.optional().describe('The whole text of its label.'),
        text: text.optional().describe('The whole text of it, or of an element inside it.'),
        frame: selector.optional().describe('The selector of the iframe that it is in.'),
      })
      .refine(({ frame: _, ...ways }) => Object.values(ways).some((way) => way !== undefined), {
        error: 'expected a selector, a role, a label or a text',
      }),
  ],
  'expected a selector, or an object with selector, role, label or text',
);

const on = target.describe('The element: a selector, or what it shows.');
const commits = z.boolean().optional().describe('This is what changes the site. A `wait` for its result comes next.');
const as = z
  .string()
  .min(1)
  .refine((name) => name !== '__proto__', 'this cannot be a name');

const named = <Name extends string>(name: Name, does: string): z.ZodLiteral<Name> => z.literal(name).describe(does);

const read = z.strictObject({
  do: named('read', 'Reads the text of an element, or the value of a field.'),
  on,
  as: as.describe('The field of the item that gets it.'),
  attribute: z.string().optional().describe('Read this attribute instead.'),
  all: z.boolean().optional().describe('Give a list, of all that fit at that moment.'),
});

const operation = z.discriminatedUnion('do', [
  z.strictObject({
    do: named('go-to', 'Opens a page.'),
    url: z
      .url({ protocol: /^https?$/, error: 'expected a URL that starts with https:// or http://' })
      .describe('Its URL.'),
    commits,
  }),
  z.strictObject({
    do: named('fill', 'Types into a field, in place of what it holds.'),
    on,
    value: text.optional().describe('What to type.'),
    stored: z.enum(['user', 'password']).optional().describe('Type this part of the credential instead.'),
    commits,
  }),
  z.strictObject({ do: named('click', 'Clicks an element.'), on, commits }),
  z.strictObject({
    do: named('select', 'Picks from a list.'),
    on,
    value: text.describe('The value or the text of the choice.'),
    commits,
  }),
  z.strictObject({
    do: named('wait', 'Waits until an element shows.'),
    on,
    unless: target.optional().describe('What shows instead when the site refuses. The step then fails with its text.'),
  }),
  read,
  z.strictObject({
    do: named('download', 'Clicks an element, and keeps the file that comes.'),
    on,
    as: as.describe('The name of the file in the item.'),
  }),
]);

const operations = z.array(operation);

export const browserOptions = z.strictObject({
  credential: z
    .string()
    .min(1)
    .optional()
    .describe('A stored credential of kind `basic`. It is typed only into pages of its hosts.')
    .meta({ credentialKinds: ['basic'] }),
  login: operations.default([]).describe('Operations that come first, for the step and for `verify` alike.'),
  operations: operations.min(1).describe('What to do, in order.'),
  readOnly: z.boolean().default(false).describe('No operation changes the site, so all may be done again.'),
  verify: z
    .strictObject({
      operations: operations.min(1).describe('The way to a page that shows the result, after `login`.'),
      found: target.describe('What that page shows if the commit was applied.'),
      absent: target.describe('What it shows if not, such as "No results". A page with neither proves nothing.'),
      reply: z.array(read).default([]).describe('What to read there for the steps after it.'),
    })
    .optional()
    .describe('A look-up that shows whether the commit was applied, for when that is in doubt.'),
  skipTlsVerification: z
    .boolean()
    .default(false)
    .describe('Accept any certificate, so anyone on the way can read the pages and the password.'),
  timeout: duration
    .refine((ms) => ms > 0 && ms <= HOUR, 'expected more than 0 and at most 1h')
    .prefault('30s')
    .describe('How long each operation may take.'),
});

export type BrowserOptions = z.output<typeof browserOptions>;
