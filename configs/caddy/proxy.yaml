command: [caddy, run, --adapter, caddyfile, --config, "{{config}}"]
template: Caddyfile
version: [version]
install: { apt: caddy, brew: caddy }
scale: threads
env:
  GOMAXPROCS: "{{workers}}"
  HOME: "{{folder}}"
  XDG_CONFIG_HOME: "{{folder}}"
  XDG_DATA_HOME: "{{folder}}"
