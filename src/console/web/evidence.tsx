import type { TurnView } from '../../views/turn-view.js';
import { useLive } from './live.js';

const OUTCOMES = { drafted: '', held: 'Held', silent: 'Silent', failed: 'Failed' };
const ROLES = { user: 'To the model', assistant: 'From the model', tool: 'From a tool' };

export function Evidence({ work, turn, showsText }: { work: string; turn?: number; showsText: boolean }) {
  return (
    <section class="panel" aria-labelledby="evidence-title">
      <div class="panel-head">
        <h3 id="evidence-title">What the model could read</h3>
      </div>
      <div class="evidence" tabIndex={0} role="group" aria-labelledby="evidence-title">
        {turn === undefined ? (
          <p class="empty">No turn has ended by this point.</p>
        ) : (
          <Turn path={`works/${work}/turns/${turn}`} showsText={showsText} />
        )}
      </div>
    </section>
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
      {turn.evidence.map(({ source, revision, labels, passage }) => (
        <article key={`${source} ${revision}`} class="passage">
          <p class="line">
            <code class="clip">{source}</code>
            <Labels labels={labels} />
          </p>
          {passage?.heading && <h4>{passage.heading}</h4>}
          <p class={passage ? 'words' : 'muted'} dir="auto">
            {passage?.text ?? (showsText ? 'This passage has changed since.' : `Revision ${revision}`)}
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
