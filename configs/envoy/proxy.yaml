command:
  - envoy
  - --config-path
  - "{{config}}"
  - --concurrency
  - "{{workers}}"
  - --log-level
  - error
  # Hot restart takes shared memory and a socket whose names are the same for the whole machine.
  - --disable-hot-restart
template: envoy.yaml
version: [--version]
install: { brew: envoy, other: "a release from https://github.com/envoyproxy/envoy/releases" }
scale: threads
