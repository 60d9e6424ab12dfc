import { ROLE_INFO, WORKER_ROLES } from '../../../common/run/roles.ts';
import { isAsleep, MAX_MEMBERS_PER_ROLE } from '../../../common/run/staff.ts';
import { call } from '../../app/actions.ts';
import { useOffice } from '../../app/store.ts';

const STEP_MS = 2000;

async function narrate(text: string): Promise<void> {
  useOffice.setState({ staffingDemo: text });
  await new Promise((resolve) => setTimeout(resolve, STEP_MS));
}

/** Hires, puts a department to sleep, wakes it and offboards the hire, all for real, and so leaves the staff as it was. */
export async function playStaffingDemo(): Promise<void> {
  const { staff } = useOffice.getState().state;
  const awake = WORKER_ROLES.filter((role) => !isAsleep(staff, role));
  const growing = awake.find(
    (role) => !ROLE_INFO[role].readOnly && staff.filter((member) => member.role === role).length < MAX_MEMBERS_PER_ROLE,
  );
  const resting = awake.findLast((role) => role !== growing);
  if (!growing || !resting) {
    throw new Error(
      'The staffing demo needs two departments awake, one with a free desk. Wake one or offboard a hire.',
    );
  }
  const { memberId } = await call('staff.hire', { role: growing });
  try {
    await narrate(
      `${ROLE_INFO[growing].title} has a new hire at a desk of their own, and can take one more task at once.`,
    );
    await call('staff.change', { memberId: resting, asleep: true });
    await narrate(`${ROLE_INFO[resting].title} is asleep. The room dims, and the CEO gives it no task.`);
    await call('staff.change', { memberId: resting, asleep: false });
    await narrate(`${ROLE_INFO[resting].title} is awake again. Last, the hire is offboarded and all is as it was.`);
  } finally {
    useOffice.setState({ staffingDemo: undefined });
    await call('staff.offboard', { memberId });
  }
}
