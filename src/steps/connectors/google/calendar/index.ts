import { z } from 'zod';
import { MasarError } from '../../../../workflow/error.ts';
import { text } from '../../../../workflow/fields.ts';
import type { JsonObject } from '../../../../workflow/json.ts';
import { dateIn, dateValue } from '../../dates.ts';
import { defineConnector } from '../../define.ts';
import { type Call, operation } from '../../operation.ts';
import { ACTION_KEY, GONE_IS_DONE, path } from '../../service.ts';
import { succeeded } from '../../values.ts';
import { CALENDAR } from '../service.ts';
import { type CalendarEvent, calendar, eventFrom, eventOptions, eventsOf, maxAttendees, sendUpdates } from './event.ts';
import { eventTrigger } from './trigger.ts';

type FreeBusy = { calendars: Record<string, { busy?: JsonObject[]; errors?: { reason: string }[] }> };

const event = text.describe('The id of the event.');
const timeZone = z.string().optional().describe("The zone of the times in the reply. Default: the calendar's.");

const pathOf = ({ calendar, event }: { calendar: string; event: string }): string =>
  eventsOf(calendar) + path`/${event}`;

function instant(value: string | number | undefined, { context }: Call): string | undefined {
  return value ? dateIn(value, context.workflow.timezone).toISO() : undefined;
}

export const family = defineConnector({
  ...CALENDAR,
  triggers: [eventTrigger],
  operations: {
    create: operation({
      summary: 'Makes an event.',
      safety: 'once',
      looksUp: true,
      options: {
        calendar,
        ...eventOptions,
        conference: z.string().optional().describe('`hangoutsMeet` adds a Google Meet call.'),
        id: text.optional().describe('An id of your own, of digits and the letters a to v.'),
      },
      request(options, { context }) {
        const { calendar, conference, sendUpdates, maxAttendees } = options;
        const id = options.id || ACTION_KEY;
        const conferenceData = conference
          ? { createRequest: { requestId: ACTION_KEY, conferenceSolutionKey: { type: conference } } }
          : undefined;
        return {
          method: 'POST',
          path: eventsOf(calendar),
          query: { sendUpdates, maxAttendees, conferenceDataVersion: conferenceData && 1 },
          json: { id, ...eventFrom(options, context.workflow.timezone), conferenceData },
          verify: { path: pathOf({ calendar, event: id }) },
        };
      },
    }),

    update: operation({
      summary: 'Changes what is given of an event, and leaves the rest.',
      safety: 'repeatable',
      options: {
        calendar,
        event,
        ...eventOptions,
        start: eventOptions.start.optional(),
        end: eventOptions.end.optional(),
        keepAttendees: z
          .boolean()
          .default(true)
          .describe('`attendees` join the guests that it has, instead of replacing them.'),
        series: z.boolean().default(false).describe('Given one event of a series, change the whole series.'),
      },
      async run(options, { api, context }) {
        const { sendUpdates, maxAttendees, attendees, keepAttendees, series } = options;
        const json = eventFrom(options, context.workflow.timezone);
        const read = (id: string): Promise<CalendarEvent> => api.send({ path: pathOf({ ...options, event: id }) });
        const event = series ? String((await read(options.event)).recurringEventId ?? options.event) : options.event;
        if (attendees && keepAttendees) {
          const present = (await read(event)).attendees ?? [];
          const known = new Set(present.map(({ email }) => email.toLowerCase()));
          json.attendees = [
            ...present,
            ...attendees.filter((each) => !known.has(each.toLowerCase())).map((email) => ({ email })),
          ];
        }
        return api.send({
          method: 'PATCH',
          path: pathOf({ ...options, event }),
          query: { sendUpdates, maxAttendees },
          json,
        });
      },
    }),

    get: operation({
      summary: 'Gives an event.',
      safety: 'read',
      options: { calendar, event, timeZone, maxAttendees },
      request: (options) => ({
        path: pathOf(options),
        query: { timeZone: options.timeZone, maxAttendees: options.maxAttendees },
      }),
    }),

    delete: operation({
      summary: 'Deletes an event.',
      safety: 'repeatable',
      options: { calendar, event, sendUpdates },
      request: (options) => ({
        method: 'DELETE',
        path: pathOf(options),
        query: { sendUpdates: options.sendUpdates },
        ...GONE_IS_DONE,
      }),
      output: succeeded,
    }),

    search: operation({
      summary: 'Finds events.',
      safety: 'read',
      narrowedBy: ['from', 'until', 'search', 'updatedSince', 'iCalUID'],
      options: {
        calendar,
        from: dateValue.optional().describe('Only those that end after this.'),
        until: dateValue.optional().describe('Only those that start before this.'),
        search: text.optional().describe('Only those that have these words.'),
        updatedSince: dateValue.optional().describe('Only those that have changed since then.'),
        iCalUID: text.optional().describe('Only those with this iCalendar id.'),
        expand: z.boolean().default(true).describe('Give each event of a series, in place of the series.'),
        orderBy: z.enum(['startTime', 'updated']).optional().describe('`startTime` needs `expand`.'),
        showDeleted: z.boolean().optional().describe('Also those that are cancelled.'),
        showHiddenInvitations: z.boolean().optional().describe('Also invitations that are hidden.'),
        fields: z.string().optional().describe('The fields to give, such as `items(id,summary)`.'),
        timeZone,
        maxAttendees,
      },
      request(options, call) {
        const { iCalUID, orderBy, showDeleted, showHiddenInvitations, timeZone, maxAttendees, fields } = options;
        return {
          path: eventsOf(options.calendar),
          query: {
            iCalUID,
            orderBy,
            showDeleted,
            showHiddenInvitations,
            timeZone,
            maxAttendees,
            timeMin: instant(options.from, call),
            timeMax: instant(options.until, call),
            updatedMin: instant(options.updatedSince, call),
            q: options.search,
            singleEvents: options.expand,
            fields: fields && fields !== '*' ? `nextPageToken,${fields}` : undefined,
          },
        };
      },
      list: { items: 'items' },
    }),

    availability: operation({
      summary: 'Says whether a calendar is free for a period, as `available`.',
      safety: 'read',
      options: {
        calendar,
        from: dateValue.describe('The start of the period.'),
        until: dateValue.describe('Its end.'),
        give: z
          .enum(['available', 'busy', 'raw'])
          .default('available')
          .describe('`busy` gives an item for each time that is taken.'),
        timeZone: timeZone.describe("The zone of the times in the reply. Default: the workflow's."),
      },
      request: ({ calendar, from, until, timeZone }, call) => ({
        method: 'POST',
        path: '/calendar/v3/freeBusy',
        json: {
          timeMin: instant(from, call),
          timeMax: instant(until, call),
          timeZone: timeZone ?? call.context.workflow.timezone,
          items: [{ id: calendar }],
        },
        sample: () => ({ calendars: { [calendar]: { busy: [] } } }),
      }),
      output(reply: FreeBusy, { calendar, give }) {
        const [{ busy = [], errors = [] } = {}] = Object.values(reply.calendars);
        // A calendar that cannot be read is listed with no busy time, and is not thereby free.
        if (errors[0])
          throw new MasarError('action-failed', `the calendar ${calendar} cannot be read: ${errors[0].reason}`);
        return { available: { available: busy.length === 0 }, busy, raw: reply }[give];
      },
    }),
  },
});
