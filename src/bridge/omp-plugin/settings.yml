# Laid over the user's own OMP settings by `gomi omp`. The bundled OMP is updated with Gomi, and reports to no one.
startup:
  checkUpdate: false
  changelogMode: hidden
marketplace:
  autoUpdate: 'off'
dev:
  autoqa: false
