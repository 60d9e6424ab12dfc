# Laid over the user's own OMP settings by `gomi omp`. The bundled OMP is updated with Gomi, and reports to no one.
startup:
  # In a terminal as low as the IDE's panel, the welcome banner can stay on top of the conversation and hide it.
  quiet: true
  checkUpdate: false
  changelogMode: hidden
marketplace:
  autoUpdate: 'off'
dev:
  autoqa: false
