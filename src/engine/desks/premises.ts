import type { Confinement } from '../../common/run/events.ts';
import type { Install } from '../../platform/install.ts';
import type { Changes } from '../changes/changes.ts';
import type { EventLog } from '../log/event-log.ts';
import type { Questions } from '../log/questions.ts';

/** The parts of one workspace's engine that desks are made with. */
export interface Premises {
  install: Install;
  home: string;
  workspace: string;
  stateDir: string;
  confinement: Confinement;
  log: EventLog;
  changes: Changes;
  questions: Questions;
}
