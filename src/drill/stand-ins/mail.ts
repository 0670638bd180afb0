import type { Mailbox, MailReceipt, MailRequest } from '../../outbound/mail/message.ts';
import { isObject } from '../../workflow/json.ts';
import { refusalIn, type StandIn } from './stand-in.ts';

const addresses = (mailboxes: Mailbox[]): string[] => mailboxes.map(({ address }) => address);

export const mailStandIn: StandIn = {
  show(stored) {
    const { from, to, cc, bcc, replyTo, attachments, skipTlsVerification: _, ...rest } = stored as MailRequest;
    return {
      from: from.address,
      to: addresses(to),
      cc: addresses(cc),
      bcc: addresses(bcc),
      replyTo: addresses(replyTo),
      attachments: attachments.map(({ name }) => name),
      ...rest,
    };
  },
  operation: () => 'mail',
  async answer(stored, reply, { key }) {
    const { from, to, cc, bcc } = stored as MailRequest;
    const accepted = addresses([...to, ...cc, ...bcc]);
    const envelope = { from: from.address, to: accepted };
    const receipt: MailReceipt = { messageId: `<${key}@masar>`, accepted, rejected: [], response: '250 OK', envelope };
    return refusalIn(reply) ?? { kind: 'done', reply: { ...receipt, ...(isObject(reply.body) && reply.body) } };
  },
  scripted: (body) => ({ body }),
};
