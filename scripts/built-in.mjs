// Read as hundreds of small files, these libraries take half of the time of a start, so they are built in.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const AT_START = 'acorn acorn-walk commander fastify ipaddr.js kysely luxon pino undici yaml zod';
/** Left out, they would load a second zod, while the server answers nobody. */
const FOR_MODELS = 'ai @ai-sdk/anthropic @ai-sdk/google @ai-sdk/openai-compatible';
const BUILT_IN = new Set(`${AT_START} ${FOR_MODELS}`.split(' '));

export const builtInOptions = {
  metafile: true,
  minifyWhitespace: true,
  lineLimit: 200,
  // Those written as CommonJS ask for Node's own modules with `require`.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
  plugins: [
    {
      name: 'leave-the-rest-out',
      setup: (build) =>
        build.onResolve({ filter: /^[^./]/ }, ({ path, importer, kind }) =>
          kind === 'entry-point' ||
          importer.includes('node_modules') ||
          (BUILT_IN.has(path) && kind !== 'dynamic-import')
            ? undefined
            : { external: true },
        ),
    },
  ],
};

/** The licences of the packages that these input files belong to. */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
      return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
        '\n\n',
      );
    })
    .join('\n\n\n');
}
