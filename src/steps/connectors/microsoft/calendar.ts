import { jsonObject, text, type Values } from '../../../workflow/fields.ts';
import type { JsonObject } from '../../../workflow/json.ts';
import { dateIn, dateValue } from '../dates.ts';
import { type Call, limit, operation } from '../operation.ts';
import { ACTION_KEY, type Fields, GONE_IS_DONE, path } from '../service.ts';
import { offByDefault, optionalFlag, optionalText, succeeded, textList } from '../values.ts';
import { filter, MARK, markedIn, owner, queryOf, rootOf, select, VALUES } from './service.ts';

const calendar = optionalText.describe("The calendar's id. Default: the main one.");
const target = { ...owner, event: text.describe("The event's id.") };
const times = { start: dateValue.describe('When it begins.'), end: dateValue.describe('When it ends.') };
const period = { start: times.start.optional(), end: times.end.optional() };

const details = {
  subject: optionalText.describe('Its title.'),
  ...period,
  timezone: optionalText.describe("For times that name none. Default: the workflow's."),
  allDay: optionalFlag.describe('It takes whole days.'),
  text: optionalText.describe('Its description, as plain text.'),
  html: optionalText.describe('Its description, as HTML.'),
  location: optionalText.describe('Where it is.'),
  attendees: textList.optional().describe('The addresses to invite.'),
  fields: jsonObject.optional().describe("More fields of Graph's event, such as `showAs` or `isOnlineMeeting`."),
};

function eventOf(options: Values<typeof details>, { context }: Call): Fields {
  const { subject, start, end, allDay, text, html, location, attendees } = options;
  const timeZone = options.timezone ?? context.workflow.timezone;
  const [from, to] = [start, end].map((given) =>
    given === undefined ? given : dateIn(given, timeZone).setZone(timeZone),
  );
  // Whole days run from midnight to a later midnight.
  const until = allDay && from && to?.hasSame(from, 'day') ? to.plus({ days: 1 }) : to;
  const [begins, ends] = [from, until].map(
    (time) => time && { dateTime: (allDay ? time.startOf('day') : time).toISO({ includeOffset: false }), timeZone },
  );
  return {
    subject,
    start: begins,
    end: ends,
    isAllDay: allDay,
    location: location && { displayName: location },
    body: (html ?? text) && { contentType: html ? 'html' : 'text', content: html ?? text },
    attendees: attendees?.map((address) => ({ emailAddress: { address }, type: 'required' })),
    ...options.fields,
  };
}

const calendarPath = (options: { mailbox: string | undefined }, id: string | undefined): string =>
  rootOf(options) + (id ? path`/calendars/${id}` : '/calendar');
const eventPath = (options: Values<typeof target>): string => rootOf(options) + path`/events/${options.event}`;

export const calendarOperations = {
  'create-event': operation({
    summary: 'Makes an event, and invites its attendees.',
    safety: 'once',
    looksUp: true,
    options: { ...owner, calendar, ...details, ...times },
    request(options, call) {
      const list = `${calendarPath(options, options.calendar)}/events`;
      const json = { ...eventOf(options, call), ...MARK, transactionId: ACTION_KEY };
      return { method: 'POST', path: list, json, verify: markedIn(list) };
    },
  }),
  'update-event': operation({
    summary: 'Changes an event.',
    safety: 'repeatable',
    options: { ...target, ...details },
    request: (options, call) => ({ method: 'PATCH', path: eventPath(options), json: eventOf(options, call) }),
  }),
  'get-event': operation({
    summary: 'Gets an event.',
    safety: 'read',
    options: { ...target, select },
    request: (options) => ({ path: eventPath(options), query: queryOf(options) }),
  }),
  'delete-event': operation({
    summary: 'Deletes an event.',
    safety: 'repeatable',
    options: target,
    request: (options) => ({ method: 'DELETE', path: eventPath(options), ...GONE_IS_DONE }),
    output: succeeded,
  }),
  'list-events': operation({
    summary: 'Lists events. With `start` and `end`, each repeat of a series is one.',
    safety: 'read',
    narrowedBy: ['calendar', 'start', 'end', 'filter'],
    options: {
      ...owner,
      calendar,
      allCalendars: offByDefault.describe('Look in every calendar.'),
      ...period,
      filter,
      select,
      limit,
    },
    async run(options, { api, context }) {
      const [startDateTime, endDateTime] = [options.start, options.end].map(
        (given) => given && dateIn(given, context.workflow.timezone).toISO(),
      );
      const all = { path: `${rootOf(options)}/calendars`, query: { $select: 'id' } };
      const ids = options.allCalendars ? (await api.list(all, VALUES)).map(({ id }) => String(id)) : [options.calendar];
      const events: JsonObject[][] = [];
      let left = options.limit;
      for (const id of ids) {
        const list = `${calendarPath(options, id)}/${startDateTime || endDateTime ? 'calendarView' : 'events'}`;
        const query = { ...queryOf(options), startDateTime, endDateTime };
        const found = await api.list({ path: list, query }, { ...VALUES, limit: left });
        events.push(found);
        left &&= left - found.length;
      }
      return events.flat();
    },
  }),
};
