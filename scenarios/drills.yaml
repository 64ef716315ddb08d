title: What a deploy does to open connections
description: "One reload, ten reloads in a row, and a killed backend: who is dropped, for how long, and what old workers keep."
proxies:
  - nginx
  # These stop their old workers after a while, and the others wait for every connection to end.
  - { name: nginx-limited, use: nginx, vars: { shutdownAfter: 1500ms } }
  - haproxy
  - { name: haproxy-limited, use: haproxy, vars: { shutdownAfter: 1500ms } }
  - http-proxy
  - caddy
amount: 1000
interval: 1s
reconnect: 500ms..2s
backends: 2
duration: 6s
sweeps:
  reload:
    at: 1s:reload
    metrics: [connections.dropped, messages.lost, events.recovery, proxy.oldMemory]
  ten-reloads:
    # Users that keep arriving give every generation of workers some connections to stay for.
    stage: [10s:1000, 4s:1000]
    at: [1s:reload, 2s:reload, 3s:reload, 4s:reload, 5s:reload, 6s:reload, 7s:reload, 8s:reload, 9s:reload, 10s:reload]
    metrics: [connections.dropped, messages.lost, connections.failed, proxy.oldProcesses, proxy.oldMemory]
  killed-backend:
    at: 1s:kill-backend
    metrics: [connections.dropped, messages.lost, events.recovery, connections.failed]
