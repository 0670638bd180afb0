import type { Json } from '../../../workflow/json.ts';
import type { NodeReader } from '../node-reader.ts';
import type { Options } from '../options.ts';
import type { Translation } from '../translator.ts';
import { appPoller, appStep, limitOf, optional, renamed, required, rowsOf, same } from './app.ts';

const CALENDAR = { family: 'google-calendar', credentials: { oAuth2: 'googleCalendarOAuth2Api' } };
const NEXT_HOUR = "{{ $now.plus(1, 'hour') }}";

export const translators = [
  appStep({
    ...CALENDAR,
    node: 'googleCalendar',
    versions: [1, 1.1, 1.2, 1.3],
    stale: [
      'eventId',
      'start',
      'end',
      'timeMin',
      'timeMax',
      'returnAll',
      'limit',
      'useDefaultReminders',
      'remindersUi',
      'modifyTarget',
    ],
    resources: {
      event: {
        create: (node) => ({
          type: 'create',
          calendar: required(node, 'calendar'),
          start: timeOf(node, 'start', '{{ $now }}'),
          end: timeOf(node, 'end', NEXT_HOUR),
          ...eventOf(node, 'additionalFields'),
          ...renamed(node, 'additionalFields', {
            id: 'id',
            'conferenceDataUi.conferenceDataValues.conferenceSolution': 'conference',
          }),
        }),
        update,
        getAll: search,
        get(node) {
          if (node.flag('options.returnNextInstance')) node.lacks('the option returnNextInstance');
          return { type: 'get', ...targetOf(node), ...renamed(node, 'options', same('timeZone', 'maxAttendees')) };
        },
        delete: (node) => ({ type: 'delete', ...targetOf(node), sendUpdates: optional(node, 'options.sendUpdates') }),
      },
      calendar: {
        availability: (node) => ({
          type: 'availability',
          calendar: required(node, 'calendar'),
          from: timeOf(node, 'timeMin', '{{ $now }}'),
          until: timeOf(node, 'timeMax', NEXT_HOUR),
          give: node.pick('options.outputFormat', { availability: undefined, bookedSlots: 'busy', raw: 'raw' }),
          timeZone: optional(node, 'options.timezone'),
        }),
      },
    },
  }),
  appPoller({ ...CALENDAR, node: 'googleCalendarTrigger', versions: [1] }, (node) => ({
    type: 'event',
    calendar: required(node, 'calendarId'),
    on: node.pick('triggerOn', {
      eventCreated: 'created',
      eventUpdated: 'updated',
      eventCancelled: 'cancelled',
      eventStarted: 'started',
      eventEnded: 'ended',
    }),
    search: optional(node, 'options.matchTerm'),
  })),
];

/** Times have defaults from version 1.3. */
function timeOf(node: NodeReader, path: string, fallback: string): Json {
  return node.version < 1.3 ? required(node, path) : node.value(path, fallback);
}

function targetOf(node: NodeReader): Options {
  return { calendar: required(node, 'calendar'), event: required(node, 'eventId') };
}

function eventOf(node: NodeReader, at: string): Options {
  const { rrule, repeatFrecuency, repeatHowManyTimes, repeatUntil, maxAttendees, ...fields } = renamed(node, at, {
    ...same('summary', 'description', 'location', 'attendees', 'visibility', 'sendUpdates', 'maxAttendees'),
    ...same('guestsCanInviteOthers', 'guestsCanModify', 'guestsCanSeeOtherGuests'),
    ...same('rrule', 'repeatFrecuency', 'repeatHowManyTimes', 'repeatUntil'),
    color: 'colorId',
    showMeAs: 'transparency',
  });
  const frequency =
    repeatFrecuency && node.choice(`${at}.repeatFrecuency`, ['Daily', 'daily', 'weekly', 'monthly', 'yearly']);
  const rule =
    frequency && `FREQ=${String(frequency).toUpperCase()}${repeatHowManyTimes ? `;COUNT=${repeatHowManyTimes}` : ''}`;
  return {
    ...fields,
    maxAttendees: maxAttendees || undefined,
    allDay: node.pick(`${at}.allday`, { no: undefined, yes: true }),
    rrule: rrule ?? rule,
    repeatUntil: rrule ? undefined : repeatUntil,
    reminders: node.flag('useDefaultReminders', true)
      ? undefined
      : (rowsOf(node, 'remindersUi.remindersValues', same('method', 'minutes')) ?? []).map((row) => ({
          method: 'popup',
          minutes: 0,
          ...row,
        })),
  };
}

function update(node: NodeReader): Translation {
  const guests = 'updateFields.attendeesUi.values';
  const { attendees, ...fields } = eventOf(node, 'updateFields');
  return {
    type: 'update',
    ...targetOf(node),
    ...renamed(node, 'updateFields', same('start', 'end')),
    ...fields,
    attendees: attendees ?? node.value(`${guests}.attendees`),
    keepAttendees: attendees ? false : node.pick(`${guests}.mode`, { add: undefined, replace: false }),
    series: node.pick('modifyTarget', { instance: undefined, event: true }),
  };
}

function search(node: NodeReader): Translation {
  const period =
    node.version < 1.3
      ? {
          ...renamed(node, 'options', { timeMin: 'from', timeMax: 'until' }),
          expand: node.value('options.singleEvents', false),
        }
      : {
          from: node.value('timeMin', '{{ $now }}'),
          until: node.value('timeMax', '{{ $now.plus({ week: 1 }) }}'),
          expand: node.pick('options.recurringEventHandling', { expand: undefined, first: false }),
        };
  return {
    type: 'search',
    calendar: required(node, 'calendar'),
    ...period,
    ...renamed(node, 'options', {
      ...same('fields', 'iCalUID', 'maxAttendees', 'orderBy', 'showDeleted', 'showHiddenInvitations', 'timeZone'),
      query: 'search',
      updatedMin: 'updatedSince',
    }),
    limit: limitOf(node),
  };
}
