title: Upstream keepalive
description: Five ways to set up keepalive between an nginx proxy and an nginx backend, and which one reuses connections.
source: NGINX's upstream keepalive study, NGINX blog (siege; a loaded backend an ocean away)
workload: http
repeat: 3
control: A

proxies:
  - &case { name: A, use: nginx, template: upstream-keepalive.nginx.conf, vars: { connection: close, noBackendKeepalive: true } }
  - { <<: *case, name: B, vars: { connection: keep-alive, noBackendKeepalive: true } }
  - { <<: *case, name: C, vars: { connection: close } }
  - { <<: *case, name: D, vars: { pool: true, connection: keep-alive, noBackendKeepalive: true } }
  - { <<: *case, name: E, vars: { pool: true, connection: keep-alive } }

amount: 5
duration: 3s
metrics: [requests.rate, upstream.connectionsPerRequest]
also-show:
  - log.requests, log.bytes
  - upstream.connect.p50, upstream.connect.p95, upstream.connect.max
  - upstream.header.p50, upstream.header.p95, upstream.header.max
  - upstream.response.p50, upstream.response.p95, upstream.response.max
  - request.p50, request.p95, request.max

published:
  # 370 and 1,731 requests a minute.
  - { metric: requests.rate, values: { A: 6.17, E: 28.85 } }

claims:
  - claim: Only E reuses connections
    checks:
      - { metric: upstream.connectionsPerRequest, of: { target: A }, above: 0.9 }
      - { metric: upstream.connectionsPerRequest, of: { target: B }, above: 0.9 }
      - { metric: upstream.connectionsPerRequest, of: { target: C }, above: 0.9 }
      - { metric: upstream.connectionsPerRequest, of: { target: D }, above: 0.9 }
      - { metric: upstream.connectionsPerRequest, of: { target: E }, below: 0.1 }
  - claim: E's connect time falls to zero, in nginx's steps of 1 ms
    checks: [{ metric: upstream.connect.p95, of: { target: E }, below: 1ms }]
  - claim: E at least doubles the throughput
    checks: [{ metric: requests.rate, of: { target: E }, over: { target: A }, above: 2 }]
