import type { Json } from '../../../workflow/json.ts';
import { credentialOf } from '../options.ts';
import type { Translator } from '../translator.ts';

export const emailSend: Translator = {
  nodeType: 'n8n-nodes-base.emailSend',
  versions: [1, 2, 2.1],
  kind: 'step',
  translate(node) {
    const given = (path: string): Json | undefined => node.value(path) || undefined;
    const early = node.version === 1;
    const extra = (name: string): Json | undefined => given(early ? name : `options.${name}`);
    node.choice('resource', ['email']);
    node.choice('operation', ['send']);
    // Masar adds no line of its own to a mail.
    node.ignore('options.appendAttribution');
    const format = early
      ? 'both'
      : node.choice('emailFormat', node.version === 2 ? ['text', 'html', 'both'] : ['html', 'text', 'both']);
    const [text, html] = [given('text'), given('html')];
    const attachments = ['attachments', 'fileAttachments'].flatMap((name) => extra(name) ?? []);
    return {
      type: 'mail',
      credential: credentialOf(node, 'smtp'),
      from: given('fromEmail'),
      to: given('toEmail'),
      cc: extra('ccEmail'),
      bcc: extra('bccEmail'),
      replyTo: given('options.replyTo'),
      subject: given('subject'),
      text: format === 'html' ? undefined : text,
      html: format === 'text' ? undefined : html,
      attachments: attachments.length > 1 ? attachments : attachments[0],
      skipRefused: true,
      skipTlsVerification: given('options.allowUnauthorizedCerts'),
    };
  },
};
