// What a model is told of follow-ups.
import type { Trigger } from '../persistence/follow-up-records.js';
import { element, inert } from './elements.js';

export const FOLLOW_UP_TOOLS = {
  set: 'Prepare a follow-up in this thread, only if the author of the message asks to be reminded, to have something chased, or to be told when something happens. Give exactly one of when, when_source_changes and when_task_is_done. The application decides, and confirms it itself.',
  when: 'Their own words, such as "Friday", "tomorrow at 3pm" or "in 2 hours", or like "2027-03-05 at 14:00". Only if they ask for it to repeat: "every day", "every weekday", "every Friday" or "every month".',
  source: 'The name of a source, as a passage gave it.',
  task: 'If it is about a task, the ID that list_tasks gave. Nothing is posted if the task is done by then.',
  chase:
    'Whom to chase, by name, if they said. "me" for a reminder to the author. Otherwise it is whoever has the task then.',
  cancel:
    "Prepare to cancel one of the author's own follow-ups, by the ID in its confirmation. To move one, cancel it and prepare another.",
  asks: (about: string) => `Set a follow-up: ${about}. An hour that they did not give is only the default.`,
  asksToCancel: (about: string) => `Cancel their follow-up, or move it to another time: ${about}`,
};

const done = (text: string) => ({ text, failed: false });
const failed = (text: string) => ({ text, failed: true });

export const FOLLOW_UP_RESULTS = {
  prepared: done(
    'Prepared. When your turn ends, the application decides on it, and tells the thread itself. Do not promise it or give its date. If the message needs nothing else, call stay_silent.',
  ),
  setAlready: done('The follow-up for this message is set, and the thread has been told. Answer the rest of it.'),
  cancelledAlready: done('That follow-up is cancelled, and the thread has been told.'),
  notNow: failed('A follow-up can be set or cancelled only for a new message that asks for it.'),
  noFollowUp: failed('The author has no open follow-up with that ID here. They can say "follow-ups" to list theirs.'),
  oneTrigger: 'Give exactly one of when, when_source_changes and when_task_is_done.',
  noTask: 'There is no task with that ID.',
  noTimeZone: "The author's time zone could not be read just now.",
};

export function dueInstruction(trigger: Trigger, now: string, task?: string): string {
  const why = {
    time: 'Its time has come.',
    source: `The source ${inert(JSON.stringify('source' in trigger ? trigger.source : ''))} has changed: read it.`,
    completion: 'Its task is now done.',
  }[trigger.type];
  return [
    ...(task ? [element('task_as_it_is_now', {}, task)] : []),
    `The message below asked for a follow-up, which was set. It is now ${now}. ${why} Write that follow-up: one short message that says where the matter stands now and what is needed next, from whom. Credit what people said to them. The application names the task and notifies the right people, so mention nobody, and set no other follow-up.`,
  ].join('\n\n');
}
