import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { WORKER_ROLES } from '../../src/common/run/roles.ts';
import { FOUNDING_STAFF } from '../../src/common/run/staff.ts';
import { readPlanFile, readPlanReply } from '../../src/engine/orchestrator/read-plan.ts';

const fromReply = (reply: string) => readPlanReply(reply, FOUNDING_STAFF);
const fromFile = (text: string) => readPlanFile(text, FOUNDING_STAFF);

const plan = {
  summary: '',
  tasks: [
    { id: '1', role: 'analyst', title: 'Look', prompt: '', dependsOn: [] },
    { id: '2', role: 'frontend', title: 'Build', prompt: '', dependsOn: ['1'] },
  ],
};

test('a plan file is read as people write it', () => {
  const text = `// The plan\r\n{"tasks": [\r\n{"id": 1, "role": "System Analyst", "title": "Look",},\r\n
    {"id": "2", "role": "FRONT-END", "title": " Build ", "dependsOn": 1}, /* later */ ]}`;
  expect(fromFile(text)).toEqual(plan);
});

test.each([
  ['{"tasks": [\n{"id": "a" "role": "qa"}]}', 'comma expected on line 2'],
  ['{"tasks": [{"id": "a", "role": "qa", "title": "t", "dependOn": ["b"]}]}', 'dependOn'],
  ['{"tasks": [{"id": "a", "role": "chef", "title": "t"}]}', '"chef" is not a role'],
  ['{"tasks": [{"id": "a", "role": "qa", "title": "t", "dependsOn": ["b"]}]}', '"b", which is not in the plan'],
  [
    '{"tasks": [{"id": "a", "role": "qa", "title": "t"}, {"id": "a", "role": "qa", "title": "t"}]}',
    'Two tasks have the id "a"',
  ],
  ['{"tasks": [{"id": "@plan", "role": "qa", "title": "t"}]}', 'tasks.0.id'],
  ['{"tasks": []}', 'no tasks'],
])('a bad plan file names the cause: %s', (text, cause) => {
  expect(() => fromFile(text)).toThrow(cause);
});

test("the CEO's reply is repaired", () => {
  const reply = `I looked at {the code}.\n\`\`\`json\n{tasks: [{role: 'analyst', title: 'Look'},
    {"role": "Frontend", "title": "Build", "depends_on": [1],},]}\n\`\`\`\nShall I go on {now}?`;
  expect(fromReply(reply)).toEqual({ plan });
  expect(fromReply('{"answer": "It is in `{a}`."}')).toEqual({ answer: 'It is in `{a}`.' });
});

test('a sleeping department gets no task', () => {
  const staff = FOUNDING_STAFF.map((member) => ({ ...member, asleep: member.id === 'frontend' }));
  expect(() => readPlanReply(JSON.stringify(plan), staff)).toThrow('Frontend, who is asleep');
});

test('any plan survives prose and fences, and one that was cut off is never used', async () => {
  const text = fc
    .array(fc.constantFrom('a', ' ', '}', ']', '{', '[', '"', ',', '\n', '```', '\\', 'é'))
    .map((parts) => parts.join(''));
  const tasks = fc.array(fc.record({ role: fc.constantFrom(...WORKER_ROLES), prompt: text }), {
    minLength: 1,
    maxLength: 4,
  });
  await fc.assert(
    fc.property(tasks, text, fc.boolean(), fc.nat(), (loose, summary, pretty, cut) => {
      const whole = {
        summary,
        tasks: loose.map((task, index) => ({ id: `t${index}`, title: 'T', dependsOn: [], ...task })),
      };
      const json = JSON.stringify(whole, null, pretty ? 2 : 0);
      expect(fromReply(`Plan:\n\`\`\`json\n${json}\n\`\`\`\nDone {ok}.`)).toEqual({ plan: whole });
      expect(() => fromReply(json.slice(0, cut % json.length))).toThrow();
    }),
    { seed: 2, numRuns: 300 },
  );
});
