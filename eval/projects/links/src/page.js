export function renderPage(links) {
  const rows = links.map(({ code, url }) => `<tr><td>${code}</td><td><a href="${url}">${url}</a></td></tr>`);
  return `<!doctype html><title>Links</title><table>${rows.join('')}</table>`;
}
