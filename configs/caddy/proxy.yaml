# Caddy reads a template whose name starts with "Caddyfile" as one, and any other as JSON.
command: [caddy, run, --config, "{{config}}"]
template: caddy.json.mustache
version: [version]
install: { apt: caddy, brew: caddy }
scale: threads
env:
  GOMAXPROCS: "{{workers}}"
  HOME: "{{folder}}"
  XDG_CONFIG_HOME: "{{folder}}"
  XDG_DATA_HOME: "{{folder}}"
