import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { GoalPath } from './goals/model.js';
import { GoalWalk } from './goals/walk.js';
import type { Subject } from './subject.js';
import { TaskScene } from './task-scene.js';
import { slackVenue } from './venue.js';
import type { WorkPath } from './work-model.js';
import { WorkWalk } from './work-walk.js';

/**
 * Takes the real supervisor and a real store along a path. Rejects at the first step after which the chart, the
 * model's requests or the posts are not as they must be. Resolves with the IDs of the transitions that were taken.
 */
export async function walk(path: WorkPath | GoalPath, subject: Subject = {}): Promise<string[]> {
  const venue = await (subject.venue ?? slackVenue)();
  const directory = mkdtempSync(join(tmpdir(), 'threadwork-walk-'));
  try {
    if (path.chart === 'goal') return await new GoalWalk(subject, venue, directory).along(path.steps);
    const errand = path.steps[0]?.world.errand;
    const scene = errand && new TaskScene(errand, venue.author);
    // A subject's tool may have the name of a task tool, and its secret needs the asker to be alone.
    const tested = scene ? { sources: subject.sources } : subject;
    return await new WorkWalk(tested, venue, directory, scene).along(path.steps);
  } finally {
    await venue.close?.();
    rmSync(directory, { recursive: true, force: true });
  }
}
