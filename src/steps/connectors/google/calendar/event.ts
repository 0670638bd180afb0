// The options that describe an event, and the event that Google is sent for them.
import { z } from 'zod';
import { text, type Values } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { dateIn, dateValue } from '../../dates.ts';
import { count } from '../../operation.ts';
import { type Fields, path } from '../../service.ts';

export type Moment = { date?: string; dateTime?: string };
export type CalendarEvent = JsonObject & {
  id: string;
  status: string;
  created?: string;
  updated?: string;
  start?: Moment;
  end?: Moment;
  attendees?: { email: string }[];
};

export const calendar = text.default('primary').describe('The id of the calendar, which is often a mail address.');
export const sendUpdates = z
  .enum(['all', 'externalOnly', 'none'])
  .optional()
  .describe('Which guests Google tells. Default: none.');
export const maxAttendees = count.min(1).optional().describe('The most guests to list in the reply.');

const addresses = z
  .union([z.string(), z.array(z.string().nullish().or(z.array(z.string())))])
  .transform((given) => [given].flat(2).flatMap((each) => each?.match(/[^\s,;<>]+@[^\s,;<>]+/g) ?? []));

export const eventOptions = {
  start: dateValue.describe("With no offset, it is in the workflow's time zone."),
  end: dateValue.describe('For whole days, the day after the last.'),
  allDay: z.boolean().default(false).describe('Only the dates of `start` and `end` count.'),
  summary: text.nullish().describe('Its title.'),
  description: text.nullish().describe('Google shows it as HTML.'),
  location: text.nullish().describe('Where it takes place.'),
  attendees: addresses.optional().describe('The mail addresses of the guests.'),
  colorId: text.optional().describe('From 1 to 11.'),
  visibility: z.enum(['default', 'public', 'private', 'confidential']).optional().describe('Who sees its details.'),
  transparency: z.enum(['opaque', 'transparent']).optional().describe('`transparent` leaves the time free.'),
  guestsCanInviteOthers: z.boolean().optional().describe('Default: they can.'),
  guestsCanModify: z.boolean().optional().describe('Default: they cannot.'),
  guestsCanSeeOtherGuests: z.boolean().optional().describe('Default: they can.'),
  rrule: z.string().optional().describe('How it repeats, such as `FREQ=WEEKLY;COUNT=10`.'),
  repeatUntil: dateValue.optional().describe('When `rrule` ends.'),
  reminders: z
    .array(
      z.strictObject({
        method: z.enum(['email', 'popup']).describe('How.'),
        minutes: count.min(0).describe('How long before the start.'),
      }),
    )
    .optional()
    .describe("Default: the calendar's."),
  sendUpdates,
  maxAttendees,
};

export function eventsOf(calendar: string): string {
  return path`/calendar/v3/calendars/${calendar}/events`;
}

export function eventFrom(options: Partial<Values<typeof eventOptions>>, zone: string): Fields {
  const { summary, description, location, colorId, visibility, transparency, reminders, allDay } = options;
  const { guestsCanInviteOthers, guestsCanModify, guestsCanSeeOtherGuests, rrule, repeatUntil } = options;
  const [start, given] = [options.start, options.end].map((value) => (value ? dateIn(value, zone) : undefined));
  // People give one day as both start and end.
  const end = allDay && start && given?.toISODate() === start.toISODate() ? start.plus({ days: 1 }) : given;
  // A null takes the other form away, when an event changes from one to the other.
  const [from, to] = [start, end].map((time) =>
    allDay
      ? time && { date: time.toISODate(), dateTime: null }
      : time && { dateTime: time.toISO({ suppressMilliseconds: true }), timeZone: zone, date: null },
  );
  const last = repeatUntil && dateIn(repeatUntil, zone);
  const until = last
    ? `;UNTIL=${allDay ? last.toFormat('yyyyMMdd') : last.toUTC().toFormat("yyyyMMdd'T'HHmmss'Z'")}`
    : '';
  return {
    summary,
    description,
    location,
    colorId,
    visibility,
    transparency,
    guestsCanInviteOthers,
    guestsCanModify,
    guestsCanSeeOtherGuests,
    start: from,
    end: to,
    attendees: options.attendees?.map((email) => ({ email })),
    recurrence: rrule ? [`RRULE:${rrule.replace(/^RRULE:/i, '')}${until}`] : undefined,
    reminders: reminders && { useDefault: false, overrides: reminders },
  };
}
