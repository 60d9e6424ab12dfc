const form = document.querySelector('form');

async function post(path, body) {
  await fetch(path, { method: 'POST', body: JSON.stringify(body) });
  await render();
}

function row(task) {
  const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked: task.done });
  box.addEventListener('change', () => post(`/api/tasks/${task.id}/toggle`, {}));
  const label = document.createElement('label');
  label.append(box, task.title);
  const item = document.createElement('li');
  item.append(label);
  return item;
}

async function render() {
  const tasks = await (await fetch('/api/tasks')).json();
  document.querySelector('ul').replaceChildren(...tasks.map(row));
}

form.addEventListener('submit', async (event) => {
  event.preventDefault();
  await post('/api/tasks', Object.fromEntries(new FormData(form)));
  form.reset();
});

await render();
