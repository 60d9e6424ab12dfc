export function createStore() {
  const links = new Map();
  let next = 1000;
  return {
    add(url) {
      const link = { code: (next++).toString(36), url };
      links.set(link.code, link);
      return link;
    },
    find: (code) => links.get(code),
    all: () => [...links.values()],
  };
}
