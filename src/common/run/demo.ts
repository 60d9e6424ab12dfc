/** The `name` in the sample app's package.json. The demo has a script for that project alone. */
export const SAMPLE_NAME = 'gomi-sample-tasks';

export const DEMO_REQUEST = 'Give tasks a due date, and highlight the ones that are overdue.';
