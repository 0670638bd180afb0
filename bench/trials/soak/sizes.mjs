import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { NODE_24 } from '../../peers.mjs';
import { askPostgres } from '../../servers.mjs';

const MB = 1024 * 1024;
const ASK_SQLITE = `const [, file, query] = process.argv;
  console.log(new (require('node:sqlite').DatabaseSync)(file, { readOnly: true }).prepare(query).get().answer)`;
const TABLE_BYTES = {
  sqlite: `select json_group_object(name, bytes) as answer from (select tbl_name as name, sum(pgsize) as bytes
    from dbstat('main', 1) join sqlite_schema using (name) group by 1)`,
  postgres: 'select json_object_agg(relname, pg_total_relation_size(relid)) from pg_stat_user_tables',
};

const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

/** What is on disk, in megabytes. `tables` has each with its indexes. */
export async function sizesOf(processes, postgres) {
  const data = join(processes.folder, '.masar');
  const file = join(data, 'masar.db');
  const bytes = postgres
    ? await askPostgres(processes, postgres, TABLE_BYTES.postgres)
    : JSON.parse(await processes.run(NODE_24, ['-e', ASK_SQLITE, file, TABLE_BYTES.sqlite]));
  const log = postgres
    ? await askPostgres(processes, postgres, 'select sum(size) from pg_ls_waldir()')
    : sizeOf(`${file}-wal`);
  const blobs = await readdir(join(data, 'blobs'), { recursive: true, withFileTypes: true }).catch(() => []);
  return {
    database: (postgres ? sum(Object.values(bytes)) : sizeOf(file)) / MB,
    log: log / MB,
    files:
      sum(blobs.filter((each) => each.isFile()).map(({ parentPath, name }) => sizeOf(join(parentPath, name)))) / MB,
    tables: Object.fromEntries(Object.entries(bytes).map(([name, size]) => [name, size / MB])),
  };
}
