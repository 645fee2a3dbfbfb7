import { Fragment } from 'preact';
import type { Fact } from '../../views/change-facts.js';
import type { TimelineEntry } from '../../views/timeline.js';
import type { TurnView } from '../../views/turn-view.js';
import { costInWords } from '../../wording/spend.js';
import { useLive } from './live.js';
import { linkTo } from './route.js';
import { when } from './time.js';

const OUTCOMES = { drafted: '', held: 'Held', silent: 'Silent', failed: 'Failed', working: 'Checkpoint' };
const ROLES = { user: 'To the model', assistant: 'From the model', tool: 'From a tool' };
const NOTHING_READ = {
  model: 'No turn of a model has ended by this point.',
  worker: 'No worker has saved anything by this point.',
};

interface EvidenceProps {
  work: string;
  turn?: number;
  /** The latest that the timeline has reached, of those with a turn or with particulars. */
  entry?: TimelineEntry;
  reader: 'model' | 'worker';
  showsText: boolean;
}

export function Evidence({ work, turn, entry, reader, showsText }: EvidenceProps) {
  const facts = entry?.facts;
  const { title, hidden } = subjectOf(entry);
  return (
    <section class="panel" aria-labelledby="evidence-title">
      <div class="panel-head">
        <h3 id="evidence-title">{facts ? title : `What the ${reader} could read`}</h3>
      </div>
      <div class="evidence" tabIndex={0} role="group" aria-labelledby="evidence-title">
        {facts && <Facts facts={facts} hidden={showsText ? undefined : hidden} />}
        {facts && turn !== undefined && <h4>What the model could read</h4>}
        {turn !== undefined && <Turn path={`works/${work}/turns/${turn}`} showsText={showsText} />}
        {!facts && turn === undefined && <p class="empty">{NOTHING_READ[reader]}</p>}
      </div>
    </section>
  );
}

/** What an entry's particulars are of, and which of them are text. */
function subjectOf(entry: TimelineEntry | undefined): { title: string; hidden?: string } {
  if (entry?.kind === 'choice')
    return { title: 'Which Work?', hidden: entry.candidates.length > 0 ? 'Summaries and the reason' : undefined };
  if (entry?.kind === 'objection') return { title: 'The correction', hidden: 'The messages and the answer' };
  if (entry?.kind === 'repair') return { title: 'The repair item' };
  if (entry?.kind === 'input' && entry.inputKind === 'deleted') return { title: 'Where it went' };
  if (entry?.kind === 'goal' || entry?.kind === 'input') return { title: 'In the background' };
  return { title: 'The change', hidden: 'Titles, values and arguments' };
}

function Facts({ facts, hidden }: { facts: readonly Fact[]; hidden?: string }) {
  return (
    <>
      <dl class="facts">
        {facts.map(({ name, value, at, link, text }, index) => (
          <Fragment key={index}>
            <dt>{name}</dt>
            <dd>
              {link ? <a href={linkTo(link)}>{value}</a> : <bdi>{value}</bdi>}{' '}
              {at !== undefined && <time>{when(at)}</time>}
              {text && (
                <p class="words muted" dir="auto">
                  {text}
                </p>
              )}
            </dd>
          </Fragment>
        ))}
      </dl>
      {hidden && (
        <p class="muted">
          {hidden} are hidden. To see them, start with <code>--show-text</code>.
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
        {turn.cost && (
          <>
            <dt>Cost</dt>
            <dd>{costInWords(turn.cost)}</dd>
          </>
        )}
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

function Labels({ labels }: { labels: readonly string[] }) {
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
