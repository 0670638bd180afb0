// TypeScript files into modules of this process, on any version of Node.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Metafile, type Plugin, stop, transform } from 'esbuild';
import { MasarError } from '../workflow/error.ts';
import { SCRIPT } from './codebase.ts';

export interface Module {
  path: string;
  /** Itself and the files that it imports, however indirectly, but for packages. */
  files: string[];
  /** Their code, without types and comments. */
  source: string;
  load(): Promise<Record<string, unknown>>;
}

/**
 * One module for each of the files, and for each script that they import. All are built into one, so that what they
 * share is evaluated once. A file with a mistake throws when it is loaded, and does not stop the others.
 */
export async function compile(given: string[]): Promise<Module[]> {
  const folder = await mkdtemp(join(tmpdir(), 'masar-'));
  const outfile = join(folder, 'workflows.mjs');
  try {
    const broken: Module[] = [];
    let paths = given.map((path) => resolve(path));
    let inputs = await bundle(paths, outfile).catch(async () => {
      for (const path of paths) await bundle([path], outfile).catch((error) => broken.push(brokenModule(path, error)));
      paths = paths.filter((path) => !broken.some((module) => module.path === path));
      return bundle(paths, outfile);
    });
    const imported = [...inputs.keys()].filter((path) => SCRIPT.test(path) && !paths.includes(path));
    paths = [...paths, ...imported];
    if (imported.length > 0) inputs = await bundle(paths, outfile);

    process.setSourceMapsEnabled(true);
    const { default: loaders } = await import(pathToFileURL(outfile).href);
    const sources = new Map(await Promise.all(paths.map(async (path) => [path, await bareSource(path)] as const)));
    const modules = paths.map((path, index): Module => {
      const files = new Set([path]);
      for (const file of files) for (const each of inputs.get(file) ?? []) files.add(each);
      const source = [...files].map((file) => sources.get(file) ?? '').join('\n');
      return { path, files: [...files], source, load: loaders[index] };
    });
    return [...modules, ...broken];
  } finally {
    await Promise.all([stop(), rm(folder, { recursive: true, force: true })]);
  }
}

/** Gives what each file that went in imports. */
async function bundle(paths: string[], outfile: string): Promise<Map<string, string[]>> {
  const loaders = paths.map((path) => `() => import(${JSON.stringify(path)})`);
  const { metafile } = await build({
    stdin: { contents: `export default [${loaders}];`, resolveDir: '.' },
    absWorkingDir: process.cwd(),
    outfile,
    bundle: true,
    metafile: true,
    platform: 'node',
    format: 'esm',
    target: `node${process.versions.node}`,
    // Packages are found as Node finds them.
    conditions: [],
    mainFields: ['main'],
    keepNames: true,
    sourcemap: 'inline',
    logLevel: 'silent',
    banner: { js: "import { createRequire as __at } from 'node:module'; const require = __at(import.meta.url);" },
    plugins: [leavingPackagesOut, keepingPlaces],
  });
  const own = ({ imports }: Metafile['inputs'][string]): string[] =>
    imports.flatMap(({ path, external }) => (external ? [] : resolve(path)));
  return new Map(Object.entries(metafile.inputs).map(([path, input]) => [resolve(path), own(input)]));
}

/** `masar` is always the copy that is running, whether or not the folder has one of its own. */
const leavingPackagesOut: Plugin = {
  name: 'packages',
  setup: (builder) =>
    builder.onResolve({ filter: /^[^./]/ }, async ({ path, kind, importer, resolveDir, pluginData }) => {
      if (pluginData) return undefined;
      const found =
        path === 'masar'
          ? createRequire(import.meta.url).resolve('#dist/index.js')
          : (await builder.resolve(path, { kind, importer, resolveDir, pluginData: true })).path;
      if (path !== 'masar' && !/[\\/]node_modules[\\/]/.test(found)) return undefined;
      return { path: kind === 'require-call' ? found : pathToFileURL(found).href, external: true };
    }),
};

/** A file that reads its neighbours must still know where it is. */
const keepingPlaces: Plugin = {
  name: 'places',
  setup: (builder) =>
    builder.onLoad({ filter: SCRIPT }, async ({ path }) => {
      const text = await readFile(path, 'utf8');
      if (!/import\.meta|__(dir|file)name/.test(text)) return undefined;
      const [filename, folder] = [JSON.stringify(path), JSON.stringify(dirname(path))];
      const define = {
        'import.meta.filename': filename,
        'import.meta.dirname': folder,
        'import.meta.url': JSON.stringify(pathToFileURL(path).href),
        __filename: filename,
        __dirname: folder,
      };
      return {
        contents: (await transform(text, { loader: 'ts', define, sourcefile: path, sourcemap: 'inline' })).code,
      };
    }),
};

async function bareSource(path: string): Promise<string> {
  const options = { loader: 'ts', minifyWhitespace: true, legalComments: 'none', charset: 'utf8' } as const;
  return (await transform(await readFile(path, 'utf8'), options)).code;
}

function brokenModule(path: string, { errors: [first] = [], message }: BuildFailure): Module {
  const { file, line, column = 0 } = first?.location ?? {};
  const place = file && file !== '<stdin>' ? resolve(file) : undefined;
  const where = place && `${place === path ? '' : `${relative('.', place)}, `}line ${line}, column ${column + 1}: `;
  const error = new MasarError('bad-file', (where ?? '') + (first?.text ?? message));
  return { path, files: [path, place ?? path], source: '', load: () => Promise.reject(error) };
}
