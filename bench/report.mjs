export const format = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 }).format;

function columnsOf(workload, masar) {
  const columns = {
    'Executions a second': ({ perSecond }) => format(perSecond),
    'Masar is': ({ perSecond }) => (masar ? `${format(masar.perSecond / perSecond)}x` : ''),
    'One caller, median': ({ medianMs }) => `${format(medianMs)} ms`,
  };
  // A large input's first answer and what it leaves in memory say nothing about start-up or idling.
  if (workload.items) return { ...columns, 'Items a second': ({ perSecond }) => format(perSecond * workload.items) };
  return {
    ...columns,
    'First answer after': ({ readyMs }) => `${format(readyMs / 1000)} s`,
    'Idle memory': ({ idleMegabytes }) => `${format(idleMegabytes)} MB`,
  };
}

/** One workload's results as Markdown. A system that failed has no figures, only its reason. */
export function report(workload, results) {
  const columns = columnsOf(workload, results.find(({ id }) => id === 'masar')?.figures);
  const cells = Object.values(columns);
  const rows = [
    ['System', ...Object.keys(columns)],
    ['---', ...cells.map(() => '--:')],
    ...results.map(({ name, figures }) => [name, ...cells.map((cell) => (figures ? cell(figures) : 'failed'))]),
  ];
  const failures = results
    .filter(({ error }) => error)
    .map(({ name, error }) => `${name} failed:\n\n${error.trim().replace(/^/gm, '    ')}`);
  const table = rows.map((row) => `| ${row.join(' | ')} |`).join('\n');
  const callers = workload.callers === 1 ? 'one caller' : `${workload.callers} callers`;
  return [`### ${workload.title} (${callers})`, table, ...failures].join('\n\n');
}

/** With `columns`, each row has a list of amounts, one for each. Text is shown as it is. */
export function reportTrial({ title, columns = ['Masar'] }, rows) {
  const cellsOf = (amounts, unit) =>
    columns.map((_, index) =>
      typeof amounts[index] === 'number' ? `${format(amounts[index])} ${unit}`.trim() : (amounts[index] ?? ''),
    );
  const table = [
    ['', ...columns],
    ['---', ...columns.map(() => '--:')],
    ...rows.map(([what, amount, unit]) => [what, ...cellsOf(Array.isArray(amount) ? amount : [amount], unit)]),
  ];
  return [`### ${title}`, '', ...table.map((row) => `| ${row.join(' | ')} |`)].join('\n');
}
