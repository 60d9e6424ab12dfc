import type { Note } from '../common/run/events.ts';
import type { PlannedTask } from '../common/run/plan.ts';

export type Step =
  | { read: string }
  | { edit: string; find: string; put: string }
  | { create: string; text: string }
  | { note: Pick<Note, 'text' | 'importance' | 'files'> };

export interface ScriptedTask extends PlannedTask {
  steps: Step[];
  summary: string;
}

/** The one change that the demo knows: due dates, in the sample app. */
export const SCRIPT: readonly ScriptedTask[] = [
  {
    id: 'study',
    role: 'analyst',
    title: 'Trace a task from form to store',
    prompt: 'Find where a task is created, stored and shown, and settle the shape of a due date.',
    dependsOn: [],
    steps: [
      { read: 'src/api.js' },
      { read: 'public/app.js' },
      {
        note: {
          text: 'A due date is YYYY-MM-DD or null; the API adds "overdue".',
          importance: 'high',
          files: ['src/api.js'],
        },
      },
      {
        note: {
          text: 'The form sends an empty string for a blank field.',
          importance: 'low',
          files: ['public/app.js'],
        },
      },
    ],
    summary: 'Tasks go from the form through `handle` to the store. `due` will be YYYY-MM-DD or null.',
  },
  {
    id: 'store',
    role: 'database',
    title: 'Store the due date',
    prompt: 'In src/store.js, keep `due` with each task, null by default.',
    dependsOn: [],
    steps: [
      { read: 'src/store.js' },
      { edit: 'src/store.js', find: 'add({ title }) {', put: 'add({ title, due = null }) {' },
      { edit: 'src/store.js', find: 'title, done: false', put: 'title, due, done: false' },
    ],
    summary: 'The store keeps `due`, null by default.',
  },
  {
    id: 'api',
    role: 'backend',
    title: 'Validate dates and flag overdue tasks',
    prompt: 'Accept `due` in POST /api/tasks, refuse a date that does not exist, and add `overdue` to listed tasks.',
    dependsOn: ['study', 'store'],
    steps: [
      { read: 'src/api.js' },
      {
        create: 'src/due.js',
        text: `/** Whether the text is a day that exists, written as YYYY-MM-DD. */
export function isDate(text) {
  const date = new Date(text);
  return !Number.isNaN(date.getTime()) && date.toISOString().slice(0, 10) === text;
}

export function isOverdue(task, now = new Date()) {
  return !task.done && task.due !== null && new Date(\`\${task.due}T23:59:59.999\`) < now;
}
`,
      },
      {
        edit: 'src/api.js',
        find: '/** Answers one',
        put: "import { isDate, isOverdue } from './due.js';\n\n/** Answers one",
      },
      {
        edit: 'src/api.js',
        find: 'store.list()]',
        put: 'store.list().map((task) => ({ ...task, overdue: isOverdue(task) }))]',
      },
      {
        edit: 'src/api.js',
        find: 'return [201, store.add({ title })];',
        put: `const due = body.due || null;
    if (due && !isDate(due)) return [400, { error: 'The due date must be a day, as YYYY-MM-DD.' }];
    return [201, store.add({ title, due })];`,
      },
    ],
    summary: 'POST /api/tasks takes and validates `due`; listed tasks carry `overdue`.',
  },
  {
    id: 'page',
    role: 'frontend',
    title: 'Add the date field and show it',
    prompt: 'Add a date input named `due`. Show each date in a <time>, and give overdue rows the class `overdue`.',
    dependsOn: ['study'],
    steps: [
      { read: 'public/index.html' },
      {
        edit: 'public/index.html',
        find: '<button>',
        put: '<input name="due" type="date" aria-label="Due date" />\n      <button>',
      },
      { read: 'public/app.js' },
      {
        edit: 'public/app.js',
        find: 'item.append(label);',
        put: `item.append(label);
  item.classList.toggle('overdue', task.overdue);
  if (task.due) {
    const textContent = task.overdue ? \`Overdue since \${task.due}\` : \`Due \${task.due}\`;
    item.append(Object.assign(document.createElement('time'), { dateTime: task.due, textContent }));
  }`,
      },
    ],
    summary: 'The form has a date field, and each row shows its date.',
  },
  {
    id: 'style',
    role: 'designer',
    title: 'Highlight overdue rows',
    prompt: 'Style <time> quietly, and `.overdue time` so that it stands out.',
    dependsOn: ['study'],
    steps: [
      { read: 'public/style.css' },
      {
        edit: 'public/style.css',
        find: 'ul {',
        put: 'time {\n  color: #595959;\n}\n\n.overdue time {\n  color: #b3261e;\n  font-weight: 600;\n}\n\nul {',
      },
    ],
    summary: 'Overdue dates are bold and red.',
  },
  {
    id: 'tests',
    role: 'qa',
    title: 'Test the edge cases',
    prompt: 'Test a past date, a finished task, no date and a date that does not exist.',
    dependsOn: ['api'],
    steps: [
      { read: 'src/due.js' },
      {
        create: 'test/due.test.js',
        text: `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handle } from '../src/api.js';
import { createStore } from '../src/store.js';

await test('only an open task with a past date is overdue', () => {
  const store = createStore();
  for (const due of ['2001-01-01', '2001-01-01', '2999-01-01', '']) {
    handle(store, 'POST', '/api/tasks', { title: 'Pay the rent', due });
  }
  store.toggle(2);
  const overdue = handle(store, 'GET', '/api/tasks')[1].map((task) => task.overdue);
  assert.deepEqual(overdue, [true, false, false, false]);
});

await test('refuses a day that does not exist', () => {
  assert.equal(handle(createStore(), 'POST', '/api/tasks', { title: 'Leap', due: '2027-02-30' })[0], 400);
});
`,
      },
    ],
    summary: 'Added tests for past, future, missing and impossible dates.',
  },
];

export const REPORT =
  'This is the scripted demo; no model was used. Tasks now take an optional due date, which the API validates. The ' +
  'page shows it, in red once an open task is overdue.';
