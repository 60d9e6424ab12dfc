export const WORKER_ROLES = ['analyst', 'backend', 'frontend', 'designer', 'database', 'qa', 'devops'] as const;
export const ROLES = ['ceo', ...WORKER_ROLES] as const;

export type Role = (typeof ROLES)[number];
export type WorkerRole = (typeof WORKER_ROLES)[number];

interface RoleInfo {
  title: string;
  /** What the CEO is told that the department is for. */
  duty: string;
  /** Its agents get a copy that cannot be written. */
  readOnly: boolean;
}

export const ROLE_INFO: Record<Role, RoleInfo> = {
  ceo: { title: 'CEO', duty: 'plans the work and reports on it', readOnly: true },
  analyst: { title: 'System Analyst', duty: 'studies the code and reports; cannot change files', readOnly: true },
  backend: { title: 'Backend', duty: 'services, APIs, libraries and application logic', readOnly: false },
  frontend: { title: 'Frontend', duty: 'user interface code', readOnly: false },
  designer: { title: 'Designer', duty: 'styles, layout, wording and accessibility', readOnly: false },
  database: { title: 'Database', duty: 'schemas, migrations and queries', readOnly: false },
  qa: { title: 'QA', duty: 'tests', readOnly: false },
  devops: { title: 'DevOps', duty: 'builds, CI, packaging and deployment', readOnly: false },
};
