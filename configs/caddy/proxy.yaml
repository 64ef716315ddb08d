command: [caddy, run, "{{^json}}--adapter=caddyfile{{/json}}", --config, "{{config}}"]
template: caddy.json.mustache
reload: [caddy, reload, --force, "{{^json}}--adapter=caddyfile{{/json}}", --config, "{{config}}"]
version: [version]
install: { apt: caddy, brew: caddy }
scale: threads
env:
  GOMAXPROCS: "{{workers}}"
  HOME: "{{folder}}"
  XDG_CONFIG_HOME: "{{folder}}"
  XDG_DATA_HOME: "{{folder}}"
