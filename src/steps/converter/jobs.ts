/** What the converter can do. Each job loads its library on first use. */
export const jobs = {
  extractHtml: async () => (await import('./extract-html.ts')).extractHtml,
  commonMark: async () => (await import('./common-mark.ts')).commonMark,
  readFeed: async () => (await import('./read-feed.ts')).readFeed,
  readMail: async () => (await import('./read-mail.ts')).readMail,
  readYaml: async () => (await import('./read-yaml.ts')).readYaml,
  readPdf: async () => (await import('./read-pdf.ts')).readPdf,
  readWorkbook: async () => (await import('./read-workbook.ts')).readWorkbook,
  writeWorkbook: async () => (await import('./write-workbook.ts')).writeWorkbook,
  showdown: async () => (await import('./showdown.ts')).showdown,
  toMarkdown: async () => (await import('./to-markdown.ts')).toMarkdown,
};

export type JobName = keyof typeof jobs;
type Job<Name extends JobName> = Awaited<ReturnType<(typeof jobs)[Name]>>;
export type InputOf<Name extends JobName> = Parameters<Job<Name>>[0];
export type ResultOf<Name extends JobName> = Awaited<ReturnType<Job<Name>>>;
