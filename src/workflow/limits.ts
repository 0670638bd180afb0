const MB = 1024 * 1024;
const DAY = 86_400_000;

/** Every limit on size, nesting and time. Input past one is refused with a message that names it. */
export const limits = {
  workflowFileBytes: 16 * MB,
  /** Values in one such file, and workflows or credentials. */
  workflowFileValues: 2_000_000,
  workflowsPerFile: 10_000,
  /** Aliases in a YAML file. What they stand for may be as large as a file. */
  yamlAliases: 10_000,
  /** The operations of an imported connector, with their references written out. */
  connectorBytes: 32 * MB,
  stepsPerWorkflow: 2000,
  /** The name of a workflow, a step, a signal or a message. */
  nameLength: 500,
  /** Inputs of a merge, and events or categories that one step tells apart. */
  portsPerStep: 100,
  retryAttempts: 1000,
  bpmnFileBytes: 4 * MB,
  /** How deep the sub-processes of a diagram may nest. */
  bpmnNesting: 20,
  /** How many times `process.for-each` may run its steps for one item. */
  instancesPerItem: 10_000,
  /** How long a message may be kept for a step to take it, and how long its id is remembered. */
  messageKeptMs: 30 * DAY,
  /** How deep arrays and objects may nest in a workflow file, an event or a reply. */
  nesting: 200,
  /** The same for what a step puts out, since steps wrap what they are given. */
  outputNesting: 500,
  /** Values in one JSON or XML body, reply or file. */
  values: 20_000_000,

  /** The default for `--max-body`. */
  webhookBodyBytes: 16 * MB,
  /** Files uploaded in one call to a webhook or a form, and all its fields. */
  filesPerCall: 200,
  fieldsPerCall: 100_000,
  /** Keys in one query or form that has any such as `a[b]`. */
  nestedKeys: 10_000,
  /** Fields on one page of a form, and choices in one field. */
  formFields: 500,
  formChoices: 5000,
  /** How long an open chat page may go on without being loaded again. */
  chatPassMs: 24 * 3_600_000,
  /** A reply that is read into items, after decompression. */
  replyBytes: 64 * MB,
  /** How far past the end of a list a field may be set, as in `list[5000]`. */
  listGap: 10_000,
  /** One value of a workflow's state, as JSON. */
  stateValueBytes: 16 * MB,
  stateKeyLength: 1000,
  tableColumns: 200,
  /** Rows of data tables that a step reads for up to 1000 items. */
  tableRowsRead: 500_000,
  /** One value of a credential. */
  credentialValueBytes: MB,
  /** The reply of an OAuth2 token service. */
  tokenReplyBytes: MB,
  /** Connections that one process holds to another system's database, for each login. */
  databaseConnections: 10,
  /** Pages that one process has open in Chromium, and how long an unused page or browser is kept. */
  browserVisits: 4,
  browserIdleMs: 30_000,
  redirects: 20,
  /** A reply that is kept as a file, after decompression. */
  downloadBytes: 8192 * MB,
  /** Pages fetched for one item, unless the step sets its own number. */
  pages: 10_000,
  requestsAtOnce: 1000,
  requestTimeoutMs: 24 * 3_600_000,
  /** A file that is read into items or text, as opposed to passed along. */
  parsedFileBytes: 64 * MB,
  /** Time and memory for converting one page, Markdown text, PDF or spreadsheet. */
  conversionMs: 60_000,
  conversionMemoryBytes: 1536 * MB,
  conversionsAtOnce: 3,
  /** A longer YAML file, feed or mail is read as a conversion too, and a longer chat reply is shown without Markdown. */
  inlineLength: 131_072,
  /** Of one CSV file, sheet or HTML table. */
  rowsRead: 1_048_576,
  columnsRead: 16_384,
  cells: 20_000_000,
  /** An archive or a compressed download may unpack to this size, or to this many times its own, up to the size of a download. */
  unpackedBytes: 256 * MB,
  unpackedRatio: 200,
  archiveEntries: 10_000,
  filesPerPattern: 10_000,
  randomLength: 65_536,
  /** How long a caller waits for a result before it is answered 202. */
  callerWaitMs: 25_000,
  /** The output of one run of a step, as JSON. */
  journalEntryBytes: 256 * MB,
  /** The same with a share for each object in it. */
  outputBytes: 512 * MB,
  /** Items that one run of a step puts out, and fields that a split or a merge copies into them. */
  itemsPerRun: 5_000_000,
  copiedFields: 100_000_000,
  /** All that one execution has recorded, with a share for each object in it. It must fit in memory to go on. */
  executionBytes: 2048 * MB,
  /** Runs of steps in one execution, which ends a loop that has no exit. */
  runsPerExecution: 1_000_000,
  /** New items that one look at a source holds in memory. */
  polledItems: 100_000,
  /** The manifest or the key in a backup. Its database and files are streamed, and may have any size. */
  backupNoteBytes: MB,
  /** One incoming mail, with its attachments. */
  mailBytes: 64 * MB,
  /** Periods in one backfill. */
  backfillPeriods: 100_000,
  /** Items that one merge or comparison makes by pairing. */
  pairsPerMerge: 1_000_000,
  /** Tasks that one run of a step opens. */
  tasksPerRun: 1000,
  assigneesPerTask: 200,
  shortestReminderMs: 1000,
  /** How long a link to a task works by default, from its deadline or else from when it is made. */
  taskLinkMs: 30 * 86_400_000,
  /** Turns of a model for one item, and uses of tools in one turn. */
  agentTurns: 1000,
  toolUsesPerTurn: 100,
  toolsPerAgent: 1000,
  /** How much of a tool's result a model is told. */
  toolReplyLength: 400_000,
  /** Clients that hold a stream open to one MCP trigger. */
  mcpStreams: 200,
  /** Parts that one text is cut into for a model. */
  textChunks: 10_000,
  vectorsPerStore: 20_000,
  /** Items that one step has a model work on at a time. */
  modelCallsAtOnce: 100,
  /** Time for holding an answer against a JSON Schema, whose patterns may backtrack. */
  schemaCheckMs: 2000,
  /** A formula that a model gives to the calculator. */
  formulaLength: 2000,
  subWorkflowDepth: 50,
  subWorkflowsAtOnce: 1000,
  /** How long a workflow in code may await something that is not a step. */
  outsideStepMs: 60_000,
  /** How long an execution waits for a process that has its code, before it is held. */
  missingCodeMs: 3_600_000,
  /** Past these, a run in a test or a drill is taken never to end: actions in a row with no new request, and jumps in time. */
  rehearsalRepeats: 200,
  rehearsalJumps: 10_000,
  /** The same for steps that follow one another with no wait or action; each such turn is some thousands of them. */
  rehearsalLongTurns: 30,
  /** Real time for one such run. */
  rehearsalMs: 120_000,
  /** A file that a saved test holds, or whose text a test sees. */
  testFileBytes: MB,
  /** Time and memory for a drill that the server is asked for, and how many it runs at once. */
  drillMs: 60_000,
  drillMemoryBytes: 1024 * MB,
  drillsAtOnce: 2,
  /** Computing time for the expressions or the code of one run of a step, and what each item adds to it. */
  sandboxMs: 20_000,
  sandboxMsPerItem: 2,
  /** Time that one run of a Code step may spend in `setTimeout`. */
  sandboxSleepMs: 300_000,
  sandboxMemoryBytes: 512 * MB,
  sandboxStackBytes: 1 * MB,
  /** A file whose content code reads. Passing one on costs nothing. */
  sandboxFileBytes: 64 * MB,
  /** Requests of one run of a Code step that are in flight at once; the rest wait their turn. */
  sandboxRequestsAtOnce: 50,
  /** What the sandbox may hand back at once, as JSON. */
  sandboxResultBytes: 128 * MB,
  sandboxResultValues: 5_000_000,
  /** Long computations that run at once; further ones wait, and short ones pass them. */
  sandboxLongThreads: 4,
  /** A search covers this much of one value, and this much distinct text of one event. */
  searchableValueLength: 10_000,
  searchableCharacters: MB,
  /** How long the id of an event is remembered. */
  eventIdMs: 30 * 86_400_000,
  logLinesPerExecution: 1000,
  logLineLength: 8192,
  /** Executions held in memory at once, of which one workflow gets at most half; the rest queue on disk. */
  runningExecutions: 2000,
  /** Their data beside the largest one's, of which one workflow gets at most half. Those that outgrow it go back to the queue. */
  runningBytes: 192 * MB,
  /** So much of each one's data does not count toward that. */
  lightExecutionBytes: 16_384,
  /** Past this many executions that wait for room or for a destination, new events get 503. */
  queuedExecutions: 100_000,
  /** A workflow with fewer queued than this is not refused, however full the queue. */
  queuedWhenFull: 1000,
  /** Memory for the calls to triggers that are under way, each 32 KB and its body. One workflow gets at most half, and then 503. */
  callsUnderWayBytes: 256 * MB,
  /** Past this many, a new connection closes one that is idle or stalled. */
  connections: 10_000,
  /** How long a caller may send nothing of its request, or read nothing of its answer. */
  callerSilenceMs: 30_000,
  /** How long a caller may take over one request. */
  requestArrivalMs: 300_000,
  /** The body of a call to the API, but for those that carry workflows. */
  apiBodyBytes: 2 * MB,
  /** All the files of one import through the API. */
  apiImportBytes: 64 * MB,
  /** Entries in a page, and executions in one bulk call. */
  apiPageEntries: 1000,
  /** How long the editor listens for a test event. */
  listeningMs: 300_000,
  eventStreamsPerPerson: 50,
  /** A stream of events is closed when its reader is this far behind. */
  eventStreamUnreadBytes: MB,
  /** A note, a reason or an address that is given to the API, and a text to search for. */
  noteLength: 2000,
  searchLength: 1000,
  /** Dead letters in one bulk replay, those that it may name by id, and how many it may begin in a second. */
  replayedAtOnce: 200_000,
  replayedById: 30_000,
  replayRate: 200,
  /** Points in one series of statistics. */
  seriesPoints: 2500,
  passwordLength: { least: 12, most: 1000 },
  passwordChecksWaiting: 20,
  /** Wrong passwords for one account, from one address and from all, after which each further try must wait. */
  wrongPasswordsPerAddress: 5,
  wrongPasswords: 50,
  sessionMs: 7 * DAY,
  /** Shorter, so that someone whom the identity provider has shut out is soon out here too. */
  oidcSessionMs: DAY / 2,
  invitationMs: 7 * DAY,
  setupLinkMs: DAY,
} as const;

/** The heap that each byte, value or item under these limits takes. A heap with too little room for one lowers it. */
export const heapPerUnit = {
  workflowFileValues: 256,
  values: 256,
  replyBytes: 16,
  parsedFileBytes: 10,
  rowsRead: 1000,
  tableRowsRead: 1000,
  cells: 160,
  itemsPerRun: 800,
  copiedFields: 64,
  outputBytes: 8,
  executionBytes: 4,
  runningBytes: 8,
  queuedExecutions: 4000,
  sandboxResultBytes: 10,
  sandboxResultValues: 200,
} as const;

type Fitted = keyof typeof heapPerUnit;

const stated = { ...limits };

/** So that a small server refuses what it cannot hold, instead of running out of memory. */
export function fitLimitsTo(heapBytes: number): void {
  for (const name of Object.keys(heapPerUnit) as Fitted[])
    Object.assign(limits, { [name]: Math.min(stated[name], Math.floor(heapBytes / heapPerUnit[name])) });
}

/** For a message: the limit as it holds here, and how to raise one that was lowered. */
export function limitOf(name: keyof typeof limits, unit: string): string {
  const advice = limits[name] < stated[name] ? ' (a larger heap raises it: --max-old-space-size)' : '';
  return `the limit of ${limits[name]} ${unit}${advice}`;
}
