import { setTimeout } from 'node:timers/promises';
import { styleText } from 'node:util';
import { fitted, print } from '../fitting.js';
import type { WorkRecord } from '../persistence/work-record.js';
import { PEOPLE, ROOMS, TASK_LIST, TASKS } from '../sandbox/sample-team.js';
import { Exchange } from './exchange.js';
import { joinAfterDraft, takePostInSilence } from './mishaps.js';
import { ANSWER_SCENES, TASK_SCENES } from './scenes.js';
import type { Stage } from './stage.js';

/** Time to read a scene, when a person is watching. */
const SCENE_MS = 3000;

/** Every line that it prints about the Work is read from the store or the sandbox, after the fact. */
export async function tour(stage: Stage): Promise<void> {
  const { sandbox, runtime } = stage;
  const { workspace } = sandbox;
  print('This is the real runtime, connected to a Slack workspace on this machine. Lantern Events is sample data.');

  await scene('1. A finance question, where everyone may read finance', 0);
  describeTurns(await new Exchange(stage, ANSWER_SCENES.allowed).answered());

  await scene('2. The same person and the same question, in a channel that anyone can join');
  describeTurns(await new Exchange(stage, ANSWER_SCENES.public).answered());

  await scene('3. Someone joins while the answer is being written');
  joinAfterDraft(sandbox, ROOMS.finance, PEOPLE.crew, () =>
    note('Casey Crew, who may not read finance, joins #finance.\n'),
  );
  describeTurns(await new Exchange(stage, ANSWER_SCENES.joins).answered());

  await scene('4. The runtime is killed after Slack takes its reply, and before it hears so');
  const posted = new Promise((resolve) => takePostInSilence(sandbox, resolve));
  const first = new Exchange(stage, ANSWER_SCENES.killed);
  await runtime.whileRunning(posted);
  await runtime.kill();
  note('Killed with SIGKILL. Starting it again.\n');
  await runtime.start();
  const { receipts } = await first.answered();
  const copies = workspace.posts(ROOMS.general, first.thread.thread).length;
  note(
    `Replies in the thread: ${copies}. Found by reading the thread, and not sent again: ${receipts.filter((receipt) => receipt.reconciled).length}.\n`,
  );
  const next = new Exchange(stage, { author: PEOPLE.crew, ...first.thread, text: 'And what does the drummer need?' });
  describeTurns(await next.answered());

  await scene("5. Your own task changes at once, and someone else's waits for them");
  const describeTask = (id: string) => {
    const { title, todo_completed } = workspace.list(TASK_LIST).read(id);
    note(`In the List, "${String(title)}" is ${todo_completed ? 'ticked' : 'not ticked'}.\n`);
  };
  await new Exchange(stage, TASK_SCENES.done).answered();
  describeTask(TASKS.badges);
  const proposal = new Exchange(stage, TASK_SCENES.review);
  await proposal.answered();
  for (const person of [PEOPLE.treasurer, PEOPLE.producer]) {
    await proposal.press(person, 'Approve');
    describeTask(TASKS.runSheet);
  }

  console.log(
    'Ask your own question:\n  npm start -- --ask "What is the band\'s payout?" --as producer --in production',
  );
}

async function scene(title: string, waitMs = SCENE_MS): Promise<void> {
  if (process.stdout.isTTY) await setTimeout(waitMs);
  console.log(`\n${styleText('bold', styleText('cyan', fitted(title)))}\n`);
}

function note(text: string): void {
  console.log(styleText('yellow', fitted(`· ${text}`)));
}

function describeTurns({ turns, sessions }: WorkRecord): void {
  for (const [index, turn] of turns.entries()) {
    const session = sessions.find(({ number }) => number === turn.session);
    const labels = session?.clearance.filter((label) => !label.includes(':')).join(', ');
    const held = turn.outcome === 'held' ? ' Held and never sent; its session is retired.' : '';
    note(`Turn ${index + 1}, in session ${turn.session}, could read: ${labels}.${held}`);
  }
  console.log();
}
