name: Set up
description: Node 24. Each npm script installs the locked packages itself.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
      with:
        node-version: 24
        # A release is built from nothing that another run could have written.
        package-manager-cache: false
