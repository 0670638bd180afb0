// Ids, addresses and code read left to right in every language. For words that people typed, use <bdi>.

import { IconCheck, IconCopy } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from './icon-button.tsx';
import { useCommonText } from './text/index.ts';
import classes from './ui.module.css';

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code dir="ltr" className={classes.code}>
      {children}
    </code>
  );
}

async function copyText(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP to another machine has no `clipboard`.
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener('copy', fill, { once: true, capture: true });
  document.execCommand('copy');
}

export function CopyButton({ text, label }: { text: string | (() => string); label?: string }): ReactNode {
  const t = useCommonText();
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await copyText(typeof text === 'string' ? text : text());
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  const Sign = copied ? IconCheck : IconCopy;
  return <IconButton icon={Sign} label={copied ? t('copied') : (label ?? t('copy'))} onClick={copy} />;
}

export function Copyable({ text }: { text: string }): ReactNode {
  return (
    <div className={classes.copyable} dir="ltr">
      <Code>{text}</Code>
      <CopyButton text={text} />
    </div>
  );
}

/** A sentence from the server or from data, on lines of its own. It keeps its direction, and begins where its neighbours do. */
export function Said({ children }: { children: ReactNode }): ReactNode {
  return (
    <span dir="auto" className={classes.said}>
      {children}
    </span>
  );
}
