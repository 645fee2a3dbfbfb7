import { Fragment } from 'preact';
import type { Fact } from '../../views/change-facts.js';
import type { TurnView } from '../../views/turn-view.js';
import { useLive } from './live.js';
import { when } from './time.js';

const OUTCOMES = { drafted: '', held: 'Held', silent: 'Silent', failed: 'Failed', working: 'Checkpoint' };
const ROLES = { user: 'To the model', assistant: 'From the model', tool: 'From a tool' };

interface EvidenceProps {
  work: string;
  turn?: number;
  /** Of the write or the proposal that the timeline has reached. */
  facts?: readonly Fact[];
  showsText: boolean;
}

export function Evidence({ work, turn, facts, showsText }: EvidenceProps) {
  return (
    <section class="panel" aria-labelledby="evidence-title">
      <div class="panel-head">
        <h3 id="evidence-title">{facts ? 'The change' : 'What the model could read'}</h3>
      </div>
      <div class="evidence" tabIndex={0} role="group" aria-labelledby="evidence-title">
        {facts && <Change facts={facts} showsText={showsText} />}
        {facts && turn !== undefined && <h4>What the model could read</h4>}
        {turn !== undefined && <Turn path={`works/${work}/turns/${turn}`} showsText={showsText} />}
        {!facts && turn === undefined && <p class="empty">No turn of a model has ended by this point.</p>}
      </div>
    </section>
  );
}

function Change({ facts, showsText }: { facts: readonly Fact[]; showsText: boolean }) {
  return (
    <>
      <dl class="facts">
        {facts.map(({ name, value, at }, index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>
              <bdi>{value}</bdi> {at !== undefined && <time>{when(at)}</time>}
            </dd>
          </Fragment>
        ))}
      </dl>
      {!showsText && (
        <p class="muted">
          Titles, values and arguments are hidden. To see them, start with <code>--show-text</code>.
        </p>
      )}
    </>
  );
}

function Turn({ path, showsText }: { path: string; showsText: boolean }) {
  const { data: turn, error } = useLive<TurnView>(path);
  if (!turn) return <p class="empty">{error}</p>;
  const { readers, more, open, shared } = turn.audience;
  const audience = [
    ...readers.map(({ name, standing }) => (standing === 'member' ? name : `${name} (${standing})`)),
    ...(more > 0 ? [`${more.toLocaleString('en')} more`] : []),
    ...(open ? ['any member of the workspace'] : []),
    ...(shared ? ['another organisation'] : []),
  ];
  return (
    <>
      <dl class="facts">
        <dt>Turn</dt>
        <dd>
          For <bdi>{turn.author.name}</bdi>, in session {turn.session}{' '}
          {OUTCOMES[turn.outcome] && <span class="attention">{OUTCOMES[turn.outcome]}</span>}
        </dd>
        <dt>Audience</dt>
        <dd>{audience.join(', ')}</dd>
        <dt>Clearance</dt>
        <dd>
          <Labels labels={turn.clearance} />
        </dd>
      </dl>
      {turn.evidence.length === 0 && <p class="empty">No passage was admitted.</p>}
      {turn.evidence.map(({ source, revision, labels, passage, readAt }) => (
        <article key={`${source} ${revision}`} class="passage">
          <p class="line">
            <code class="clip">{source}</code>
            <Labels labels={labels} />
          </p>
          {passage?.heading && <h4>{passage.heading}</h4>}
          <p class={passage ? 'words' : 'muted'} dir="auto">
            {readAt === undefined
              ? (passage?.text ?? (showsText ? 'This passage has changed since.' : `Revision ${revision}`))
              : `A snapshot of the List, read in this turn (${when(readAt)}).`}
          </p>
        </article>
      ))}
      {turn.transcript && (
        <details>
          <summary>What this turn added to the session, word for word</summary>
          {turn.transcript.map(({ role, text }, index) => (
            <article key={index} class="passage">
              <h4>{ROLES[role]}</h4>
              <pre>{text}</pre>
            </article>
          ))}
        </details>
      )}
      {!showsText && (
        <p class="muted">
          Messages, drafts and passages are hidden. To see them, start with <code>--show-text</code>.
        </p>
      )}
    </>
  );
}

export function Labels({ labels }: { labels: readonly string[] }) {
  const isRestricted = (label: string) => /^[^\s#]+$/.test(label) && label !== 'public' && label !== 'team';
  return (
    <span class="labels">
      {labels.map((label, index) => (
        <span key={index} class="label" data-restricted={isRestricted(label)}>
          {label}
        </span>
      ))}
    </span>
  );
}
