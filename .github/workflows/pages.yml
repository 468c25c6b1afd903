# Publishes this repository's site to GitHub Pages: with course.toml as its course, if there is one.
# First, in the repository's Settings → Pages, set the source to "GitHub Actions".
name: Publish the site

on:
  workflow_dispatch:
  push:
    branches: [main]
    paths: [course.toml]

permissions: {}

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: python -m pip install .
      - name: Write the site
        run: |
          course=()
          if [ -f course.toml ]; then course=(--course course.toml); fi
          lrcore publish "$RUNNER_TEMP/site" "${course[@]}"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployed.outputs.page_url }}
    steps:
      - id: deployed
        uses: actions/deploy-pages@v4
