import type { ModelRequest } from '../../src/actors/provider.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import { CardReferee } from './card-referee.js';
import { isWorker } from './cast.js';
import type { Disk, Put } from './disk.js';
import { JobReferee } from './job-referee.js';
import { Jobs } from './jobs.js';
import type { Ledger } from './ledger.js';
import { Losses } from './losses.js';
import type { Call } from './network.js';
import { PauseReferee } from './pause-referee.js';
import type { People, Said } from './people.js';
import { Readership } from './readership.js';
import { Referee } from './referee.js';
import { ReportReferee } from './report-referee.js';
import { RouteReferee } from './route-referee.js';
import { SightReferee } from './sight-referee.js';
import type { Timeline } from './timeline.js';
import type { Verdict } from './verdict.js';
import type { Wishes } from './wishes.js';
import { WriteReferee } from './write-referee.js';

/** Takes each thing that Slack, the model or the disk receives to the referees that judge it. */
export class Referees {
  readonly messages: Referee;
  readonly sight: SightReferee;
  readonly routes: RouteReferee;
  readonly jobs: JobReferee;
  readonly #jobs: Jobs;
  readonly #pause: PauseReferee;
  readonly #cards: CardReferee;
  readonly #reports: ReportReferee;

  constructor(
    private readonly timeline: Timeline,
    workspace: Workspace,
    private readonly people: People,
    wishes: Wishes,
    ledger: Ledger,
    disk: Disk,
    private readonly verdict: Verdict,
  ) {
    const readership = new Readership(timeline, people);
    const jobs = (this.#jobs = new Jobs(people, disk));
    const losses = new Losses(verdict, workspace, people);
    const writes = new WriteReferee(verdict, ledger, people, losses);
    this.messages = new Referee(timeline, workspace, people, readership, wishes, disk, verdict);
    this.routes = new RouteReferee(verdict, workspace, people, readership, disk);
    this.sight = new SightReferee(timeline, verdict, people, readership, this.routes, jobs, disk);
    this.jobs = new JobReferee(timeline, verdict, people, jobs, disk, losses, workspace);
    this.#cards = new CardReferee(verdict, ledger, disk, losses);
    this.#reports = new ReportReferee(verdict, workspace, people, ledger, wishes);
    this.#pause = new PauseReferee(timeline, verdict, people, disk);
    ledger.on('write', (write) => writes.judge(write));
  }

  committed(puts: readonly Put[]) {
    for (const referee of [this.routes, this.#jobs, this.#pause]) referee.committed(puts);
  }

  restored(backupAt: number) {
    this.verdict.restore = { backupAt, at: this.timeline.now };
    this.verdict.count('restores');
    this.routes.restored();
    this.jobs.restored(backupAt);
  }

  choiceRequest(by: 'router' | 'broker', question: string, said: Said) {
    this.sight.choiceRequest(by, question, said);
    this.#pause.modelCall(said, 'turn');
  }

  confirmationRequest(question: string, said: Said) {
    this.sight.confirmationRequest(question, said);
    this.#pause.modelCall(said, 'turn');
  }

  /** Returns what is to be called when the step is over. */
  modelStep(request: ModelRequest, isLive: () => boolean, ifRecorded: (then: () => void) => void) {
    this.sight.modelRequest(request);
    const asked = this.people.sayersOf(request.brief.question);
    this.#pause.modelCall(asked[0]!, isWorker(request) ? 'worker' : 'turn');
    return isWorker(request)
      ? this.jobs.workerStep(asked, isLive, ifRecorded)
      : this.routes.turnStep(asked[0]!, isLive);
  }

  leaving(call: Call) {
    for (const referee of [this.sight, this.#reports, this.jobs, this.#pause]) referee.leaving(call);
  }

  atEnd(last: Said[]) {
    for (const referee of [this.#cards, this.#reports, this.routes, this.jobs]) referee.atEnd();
    return this.messages.atEnd(last, this.sight.released);
  }
}
