/** As workflows are exported: no folded lines and no aliases, so that a difference in git is easy to read. */
export async function toYaml(value: unknown): Promise<string> {
  const { Document, visit } = await import('yaml');
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      // Written plainly, the one would be read back as a merge, and the other as text.
      if (scalar.value === '<<') scalar.type = 'QUOTE_DOUBLE';
      if (Number.isInteger(scalar.value) && !Number.isSafeInteger(scalar.value)) scalar.format = 'EXP';
    },
  });
  return document.toString({ lineWidth: 0 });
}
