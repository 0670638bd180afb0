import { Loader, VisuallyHidden } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconCompass, IconFileImport, IconPlus } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { refresh } from '../api/cache.ts';
import { api, limits, MasarError, textOfFile } from '../api/client.ts';
import { Page } from '../shell/page.tsx';
import { ErrorNotice } from '../ui/states.tsx';
import { Examples } from './examples.tsx';
import { ImportReport } from './import-report.tsx';
import classes from './start.module.css';
import { useText } from './text/index.ts';

export function StartPage(): ReactNode {
  const t = useText();
  return (
    <Page title={t('title')} parent={<Link to="/workflows">{t('workflows')}</Link>} layout="column">
      <Ways />
    </Page>
  );
}

/** Takes the overview's place until something has run. */
export function Welcome(): ReactNode {
  const t = useText();
  return (
    <>
      <div className={classes.welcome}>
        <h2>{t('welcome')}</h2>
        <p>{t('welcomeHint')}</p>
      </div>
      <Ways />
    </>
  );
}

async function importFiles(chosen: File[]): ReturnType<typeof api<'POST /imports'>> {
  if (chosen.reduce((sum, { size }) => sum + size, 0) > limits.apiImportBytes)
    throw new MasarError(
      'too-large',
      `files of up to ${limits.apiImportBytes >> 20} MB in all can be imported at once`,
    );
  const files = await Promise.all(chosen.map(async (file) => ({ name: file.name, text: await textOf(file) })));
  return api('POST /imports', { files });
}

async function textOf(file: File): Promise<string> {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new MasarError('bad-input', `${file.name} cannot be read; is it a folder?`);
  });
  return textOfFile(new Uint8Array(bytes), file.name);
}

function Ways(): ReactNode {
  const t = useText();
  const [dropping, setDropping] = useState(false);
  const importing = useMutation({ mutationFn: importFiles, onSuccess: () => refresh() });
  const take = (files: FileList | null | undefined): unknown => files?.length && importing.mutate([...files]);
  // A file that misses the card would otherwise replace the app.
  useWindowEvent('dragover', (event) => {
    event.preventDefault();
    setDropping(true);
  });
  useWindowEvent('dragleave', () => setDropping(false));
  useWindowEvent('drop', (event) => {
    event.preventDefault();
    setDropping(false);
    take(event.dataTransfer?.files);
  });
  return (
    <>
      <div className={classes.ways} data-tone="accent">
        <Link to="/workflows/$id" params={{ id: 'new' }} className={classes.way}>
          <IconPlus size={18} />
          <strong>{t('blank')}</strong>
          <span className="muted">{t('blankHint')}</span>
        </Link>
        <label className={classes.way} data-dropping={dropping} aria-busy={importing.isPending}>
          <IconFileImport size={18} className="mirrored" />
          <strong>
            {t('import')} {importing.isPending && <Loader component="span" size={12} />}
          </strong>
          <span className="muted">{t('importHint')}</span>
          <VisuallyHidden>
            <input
              type="file"
              multiple
              onChange={({ target }) => {
                take(target.files);
                target.value = '';
              }}
            />
          </VisuallyHidden>
        </label>
        <Link to="/advise" className={classes.way}>
          <IconCompass size={18} />
          <strong>{t('advise')}</strong>
          <span className="muted">{t('adviseHint')}</span>
        </Link>
      </div>
      <ErrorNotice error={importing.error} />
      {importing.data && <ImportReport results={importing.data.results} />}
      <Examples />
    </>
  );
}
