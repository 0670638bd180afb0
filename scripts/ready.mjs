// Lets `npm start` and `npm test` work on a fresh clone: installs when needed, then builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { isBuiltin } from 'node:module';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  // Only better-sqlite3 needs its install script, which may compile for minutes, and a Node with SQLite never loads it.
  const hasSqlite = isBuiltin('node:sqlite');
  console.error('Installing and building. The first time takes a few minutes.');
  execSync(`npm install --include=dev${hasSqlite ? ' --ignore-scripts' : ''}`, { stdio: 'inherit' });
  if (hasSqlite) execSync('npm run build', { stdio: 'inherit' });
}
await import('./build.mjs');
await import('./build-web.mjs');
