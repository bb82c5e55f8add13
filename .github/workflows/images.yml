name: Publish images

# Pushes to the registry that the repository variable CONTAINER_REGISTRY names, with the secrets
# REGISTRY_USER and REGISTRY_PASSWORD. Without the variable, nothing runs.
on:
  push:
    branches: [main]
    paths: [containers/**]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  publish:
    if: vars.CONTAINER_REGISTRY != ''
    runs-on: ubuntu-24.04
    env:
      REGISTRY: ${{ vars.CONTAINER_REGISTRY }}
    steps:
      - uses: actions/checkout@v4
      - name: Log in
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: docker login "${REGISTRY%%/*}" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_PASSWORD"
      - run: make images
