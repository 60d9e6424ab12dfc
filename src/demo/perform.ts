import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import type { ToolKind } from '@agentclientprotocol/sdk';
import { DEMO_REQUEST, SAMPLE_NAME } from '../common/run/demo.ts';
import { PLANNING_TASK, REPORT_TASK } from '../common/run/plan.ts';
import { ROLE_INFO, WORKER_ROLES } from '../common/run/roles.ts';
import { CONNECT_A_MODEL } from '../common/routes/routes.ts';
import { REPORT, SCRIPT, type Step } from './script.ts';

/** Runs a piece of work as a tool call that the office sees. */
export type UseTool = <T>(kind: ToolKind, title: string, work: () => Promise<T>) => Promise<T>;

interface Stage {
  callTool: UseTool;
  addNote(note: Extract<Step, { note: unknown }>['note']): Promise<void>;
}

const textOf = async (file: string): Promise<string> => (existsSync(file) ? readFile(file, 'utf8') : '');

/** Carries out one task of the script in the current folder, and returns the agent's reply. */
export async function perform(taskId: string, prompt: string, stage: Stage): Promise<string> {
  if (taskId === PLANNING_TASK) return JSON.stringify(await plan(prompt, stage));
  const task = SCRIPT.find(({ id }) => id === taskId);
  const isSample = (await textOf('package.json')).includes(`"${SAMPLE_NAME}"`);
  if (isSample && taskId === REPORT_TASK) return REPORT;
  if (!isSample || !task)
    throw new Error(`it is a script for the sample app, and has none for this task. ${CONNECT_A_MODEL}`);
  for (const step of task.steps) await take(step, stage);
  return task.summary;
}

async function plan(prompt: string, { callTool }: Stage): Promise<object> {
  const manifest = await callTool('read', 'Look for package.json', () => textOf('package.json'));
  if (!manifest.includes(`"${SAMPLE_NAME}"`))
    throw new Error(`it is a script for the sample app, and can do nothing in this project. ${CONNECT_A_MODEL}`);
  if (existsSync('src/due.js')) throw new Error(`its one change, due dates, is already made. ${CONNECT_A_MODEL}`);

  // The prompt lists the departments that are awake.
  const awake = WORKER_ROLES.filter((role) => prompt.includes(`- ${role}: `));
  const writer = awake.find((role) => !ROLE_INFO[role].readOnly);
  if (!writer) throw new Error('everyone who could make the change is asleep. Wake a department and ask again.');
  return {
    summary: `The demo has one script, whatever you ask: "${DEMO_REQUEST}"`,
    tasks: SCRIPT.map(({ id, role, title, prompt: brief, dependsOn }) => ({
      id,
      role: awake.includes(role) ? role : writer,
      title,
      prompt: brief,
      dependsOn,
    })),
  };
}

async function take(step: Step, stage: Stage): Promise<unknown> {
  if ('note' in step) return stage.callTool('other', 'Add a note', () => stage.addNote(step.note));
  if ('read' in step) return stage.callTool('read', `Read ${step.read}`, () => readFile(step.read));
  if ('create' in step) return stage.callTool('edit', `Write ${step.create}`, () => writeFile(step.create, step.text));
  return stage.callTool('edit', `Edit ${step.edit}`, async () => {
    const text = await readFile(step.edit, 'utf8');
    if (!text.includes(step.find))
      throw new Error(`${step.edit} has been edited where its script needs \`${step.find}\`.`);
    await writeFile(
      step.edit,
      text.replace(step.find, () => step.put),
    );
  });
}
