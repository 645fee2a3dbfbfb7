import type { Channel } from '../channel.js';
import type { Layout, ListEntry, Lists, Task } from '../lists.js';

export interface TasksRead {
  list: ListEntry;
  layout: Layout;
  tasks: readonly Task[];
  /** A task that is not among them is gone. */
  isWhole: boolean;
}

export interface SightingParts {
  channel: Channel;
  /** Told of the tasks in every read, whoever made it and why. It may not throw. */
  onTasksRead?: (read: TasksRead) => void;
}

/** The channel's Lists. Nothing polls them, so whatever waits for a task learns of it from someone else's read. */
export function listsOf({ channel: { lists }, onTasksRead }: SightingParts): Lists | undefined {
  return (
    lists && {
      update: (...write) => lists.update(...write),
      create: (...write) => lists.create(...write),
      async read(list, signal) {
        const read = await lists.read(list, signal);
        if (read.ok) onTasksRead?.({ list, ...read.value, isWhole: true });
        return read;
      },
      async item(list, id) {
        const read = await lists.item(list, id);
        if (read.ok && read.value)
          onTasksRead?.({ list, layout: read.value.layout, tasks: [read.value.task], isWhole: false });
        return read;
      },
    }
  );
}
