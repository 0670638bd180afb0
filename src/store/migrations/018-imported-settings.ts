// Workflows that came from n8n are known by this setting. They get the two others that keep n8n's results.
const KNOWN_BY = '"swallowExpressionErrors":true';

export const importedSettings = [
  `update versions set definition = replace(definition, '${KNOWN_BY}', '${KNOWN_BY},"monthFirst":true,"verbatimValues":true')
    where definition like '%${KNOWN_BY}%'`,
];
