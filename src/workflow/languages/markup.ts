// The markup of issues, cards and messages. People's text usually fills such a field alone, so it is escaped even then.
import { byPlace, GAP, type Language, type Write } from './language.ts';

/** A space of no width. No escape keeps `@name` from notifying or `#12` from closing an issue, but this does. */
const BREAK = '\u200b';
const MENTION = /(?<![\w/])@(?=\w)/g;
/** An address shows where it leads, and stays whole for as long as it holds no markup. */
const ADDRESS = /(https?:\/\/(?:[\w.,;:/?#=&%+~-]|(?<=\/)@)+)/;
const IN_ADDRESS = /https?:\/\/[^\s<>)\]]*$/;

export const unheard: Write = (text) => text.replace(MENTION, `@${BREAK}`);

export const markdown: Write = outsideAddresses((text) =>
  unheard(text)
    .replace(/[\\`*~[\]<>|$]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/^( *\d{0,9})((?<=\d)[.)](?= )|(?<!\d)(?:#+(?= )|[-+=](?![\d.])))/gm, '$1\\$2')
    .replace(/#(?=\d)/g, `#${BREAK}`),
);

export const markdownLanguage = evenAlone((before) => {
  const open = /^ *(```|~~~)|`/m.exec(before.replace(/^ *(```|~~~).*?^ *\1|(?<!`)`[^`]+`/gms, ''));
  // Code has no escapes, so a value is only kept from ending it.
  if (open?.[1]) return (text) => text.replace(/^[ \t>]*(?=```|~~~)/gm, `$&${BREAK}`);
  if (open) return (text) => text.replaceAll('`', 'ˋ').replace(/[\r\n]+/g, ' ');
  return IN_ADDRESS.test(before) || /\]\([^\s)]*$/.test(before) ? inAddress : markdown;
});

/** Jira's. It has no escape for a backslash, and Cloud reads no entities, so one is only kept from what follows. */
const wiki: Write = outsideAddresses((text) =>
  text
    .replace(/\\|\((?=(?:[ynix/!?+*-]|on|off)\))/g, `$&${BREAK}`)
    .replace(/[[\]{}|!*^~]|\?(?=\?)|(?<![\p{L}\p{N}])[-+_]|[-+_](?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/^ *(?=#|(?:h[1-6]|bq)\.)/gm, `$&${BREAK}`),
);

export const wikiLanguage = evenAlone((before) => {
  if ((before.match(/\{(code|noformat)\b/g)?.length ?? 0) % 2)
    return (text) => text.replace(/\{(?=code|noformat)/gi, `{${BREAK}`);
  return IN_ADDRESS.test(before) || new RegExp(`\\[(~|[^\\]]*\\|)[^\\]${GAP}]*$`).test(before) ? inAddress : wiki;
});

export function evenAlone(writerAt: (before: string) => Write): Language {
  return Object.assign(byPlace(writerAt), { evenAlone: true });
}

function inAddress(text: string): string {
  return text.replace(/[\s()<>[\]{}|\\`*!"]+/g, (marks) => Buffer.from(marks).toString('hex').replace(/../g, '%$&'));
}

function outsideAddresses(write: Write): Write {
  return (text) =>
    text
      .split(ADDRESS)
      // An address runs up to the next space, and would take an escape in with it.
      .map((piece, at) => (at % 2 ? piece : write(piece).replace(/^(?=\S*\\)/, at > 0 ? ' ' : '')))
      .join('');
}
