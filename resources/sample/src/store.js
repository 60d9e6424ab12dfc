export function createStore() {
  const tasks = [];
  return {
    list: () => tasks,
    add({ title }) {
      const task = { id: tasks.length + 1, title, done: false };
      tasks.push(task);
      return task;
    },
    toggle(id) {
      const task = tasks.find((candidate) => candidate.id === id);
      if (task) task.done = !task.done;
      return task;
    },
  };
}
