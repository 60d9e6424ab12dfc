interface RoleInfo {
  title: string;
  /** What the CEO is told that the department is for. */
  duty: string;
  /** Its agents get a copy that cannot be written. */
  readOnly: boolean;
  /** Of its members' avatars, and of its room. */
  colour: string;
}

/** Each also has its instructions, in `resources/roles`. */
export const ROLE_INFO = {
  ceo: { title: 'CEO', duty: 'plans the work and reports on it', readOnly: true, colour: '#E2B35C' },
  analyst: {
    title: 'System Analyst',
    duty: 'studies the code and reports; cannot change files',
    readOnly: true,
    colour: '#5CC0D0',
  },
  backend: {
    title: 'Backend',
    duty: 'services, APIs, libraries and application logic',
    readOnly: false,
    colour: '#7C9CF5',
  },
  frontend: { title: 'Frontend', duty: 'user interface code', readOnly: false, colour: '#FF9470' },
  designer: {
    title: 'Designer',
    duty: 'styles, layout, wording and accessibility',
    readOnly: false,
    colour: '#F28DB8',
  },
  database: { title: 'Database', duty: 'schemas, migrations and queries', readOnly: false, colour: '#B197F2' },
  qa: { title: 'QA', duty: 'tests', readOnly: false, colour: '#9ED071' },
  devops: { title: 'DevOps', duty: 'builds, CI, packaging and deployment', readOnly: false, colour: '#8FA3BF' },
} satisfies Record<string, RoleInfo>;

export type Role = keyof typeof ROLE_INFO;
export type WorkerRole = Exclude<Role, 'ceo'>;

export const ROLES = Object.keys(ROLE_INFO) as readonly Role[];
export const WORKER_ROLES: readonly WorkerRole[] = ROLES.filter((role) => role !== 'ceo');
