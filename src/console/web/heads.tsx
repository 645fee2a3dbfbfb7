// What stands above a chart: whose it is, and the Works and goals that it is tied to.
import { Fragment } from 'preact';
import type { GoalView } from '../../views/goal-view.js';
import type { WorkView } from '../../views/work-view.js';
import { linkTo } from './route.js';
import { when } from './time.js';

export function WorkHead({ work }: { work: WorkView }) {
  const { id, people, attention, threads, goals, mergedInto } = work;
  return (
    <>
      <div class="work-head">
        <h2>
          {work.place} <bdi class="muted">{people.map(({ name }) => name).join(', ')}</bdi>
        </h2>
        {attention && <span class="attention">{attention.summary}</span>}
        <code class="muted">{id}</code>
      </div>
      {(mergedInto !== undefined || threads.length > 1 || goals.length > 0) && (
        <dl class="facts ties" tabIndex={0}>
          {mergedInto && (
            <>
              <dt>Merged into</dt>
              <dd>
                <a href={linkTo(mergedInto)}>Work {mergedInto}</a>
              </dd>
            </>
          )}
          {threads.length > 1 && (
            <>
              <dt>{threads.length} threads</dt>
              <dd>
                {threads.map(({ conversation, thread }) => (
                  <span key={`${conversation.id} ${thread}`}>
                    <bdi>{conversation.name}</bdi> <time>{when(Number(thread) * 1000)}</time>
                  </span>
                ))}
              </dd>
            </>
          )}
          {goals.toReversed().map((goal) => (
            <Fragment key={goal.id}>
              <dt>
                <a href={linkTo(goal.id)}>Goal {goal.job}</a>
              </dt>
              <dd>
                <span class="state" data-state={goal.state}>
                  {goal.state}
                </span>
                {goal.requester && <bdi>for {goal.requester.name}</bdi>}
                <bdi class="clip muted">{goal.subject}</bdi>
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
    </>
  );
}

export function GoalHead({ goal: { id, job, requester, conversation, work, origin, asked } }: { goal: GoalView }) {
  return (
    <>
      <div class="work-head">
        <h2>
          Goal {job} <bdi class="muted">{requester && `for ${requester.name} in ${conversation?.name}`}</bdi>
        </h2>
        {asked && <span class="attention">Waiting for {asked.name}</span>}
        <code class="muted">{id}</code>
      </div>
      {work && (
        <p class="ties">
          <span class="muted">{origin}.</span> <a href={linkTo(work)}>Back to its Work</a>
        </p>
      )}
    </>
  );
}
