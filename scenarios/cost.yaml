title: What each proxy costs
description: "The one to choose a proxy by: CPU per message and per handshake, memory per connection, added latency."
proxies: [control, http-proxy, nginx, haproxy]
repeat: 5

# Every load is paced well below what two cores can give, so that no figure depends on the generator's speed.
sweeps:
  messages:
    amount: 100
    rate: 10000
    warmup: 1s
    duration: 3s
    metrics: [proxy.cpuPerMessage, rtt.p50, rtt.p99]
  ws-handshakes:
    amount: 5000
    connect-rate: 2000
    messages: 0
    metrics: [proxy.cpuPerConnection, handshake.p50]
  wss-handshakes:
    amount: 1000
    connect-rate: 400
    messages: 0
    tls: true
    metrics: [proxy.cpuPerConnection, handshake.p50]
  idle:
    amount: 5000
    connect-rate: 4000
    hold: 500ms
    metrics: [proxy.memoryPerConnection, proxy.peakMemory]
