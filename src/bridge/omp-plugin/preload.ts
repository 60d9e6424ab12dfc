// Runs in Bun before the bundled OMP, since a plugin cannot keep another from loading.
declare const Bun: {
  plugin(plugin: {
    name: string;
    setup(build: { onLoad(filter: { filter: RegExp }, load: () => { contents: string; loader: 'js' }): void }): void;
  }): void;
};

// billion-context-pi is written for Pi and does not work on OMP. However it was installed, it loads as an empty plugin.
Bun.plugin({
  name: 'without billion-context-pi',
  setup: (build) =>
    build.onLoad({ filter: /[/\\]billion-context-pi([/\\].*)?\.[cm]?[jt]s(\?.*)?$/ }, () => ({
      contents: 'export default () => {};',
      loader: 'js',
    })),
});
