name: Proxy battle
on:
  pull_request:
    paths: [proxy/**]
permissions:
  contents: read

jobs:
  battle:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Install nginx and wsbattle
        env:
          WSBATTLE_PACKAGE: ${{ vars.WSBATTLE_PACKAGE }}
        run: |
          sudo apt-get update
          sudo apt-get install -y nginx
          npm install --global --allow-git=root --allow-remote=root "$WSBATTLE_PACKAGE"
      - name: Battle the new config against the old
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: >-
          wsbattle battle proxy/proxy-change.yaml --config proxy/nginx.conf --against "$BASE"
          -o battle.md -o battle.html -o battle.json
      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('battle.md') != '' }}
        run: cat battle.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: battle
          path: battle.*
