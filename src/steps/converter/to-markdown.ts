import { isDeepStrictEqual } from 'node:util';
import { NodeHtmlMarkdown, type NodeHtmlMarkdownOptions } from 'node-html-markdown';
import type { MarkdownStyle } from '../text/markdown.ts';

type Replacement = MarkdownStyle['replace'][number];

/** Making a translator takes longer than a short text does, and the next item nearly always has the same style. */
let last: { style: MarkdownStyle; translator: NodeHtmlMarkdown } | undefined;

export function toMarkdown({ html, style }: { html: string; style: MarkdownStyle }): string {
  if (!last || !isDeepStrictEqual(last.style, style)) last = { style, translator: translatorFor(style) };
  return last.translator.translate(html);
}

function translatorFor(style: MarkdownStyle): NodeHtmlMarkdown {
  const options: Partial<NodeHtmlMarkdownOptions> = {
    bulletMarker: style.bullet,
    emDelimiter: style.emphasis,
    strongDelimiter: style.strong,
    codeFence: style.fence,
    codeBlockStyle: style.codeBlocks,
    maxConsecutiveNewlines: style.maxLineBreaks,
    useLinkReferenceDefinitions: style.linksAtEnd,
    keepDataImages: style.keepDataImages,
    ignore: style.skip,
    blockElements: style.blocks,
    textReplace: style.replace.map(pairOf),
    ...(style.escape && { globalEscape: pairOf(style.escape) }),
    ...(style.escapeLineStart && { lineStartEscape: pairOf(style.escapeLineStart) }),
  };
  return new NodeHtmlMarkdown(options);
}

/** The library hands both to `String.replace`, which takes text as well as a regular expression. */
function pairOf({ find, replacement }: Replacement): [RegExp, string] {
  return [find as unknown as RegExp, replacement];
}
