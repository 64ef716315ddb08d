title: What each proxy costs
description: "The default, and the one to choose a proxy by: CPU per message and per handshake, memory per connection, added latency."
proxies: [control, http-proxy, nginx, haproxy]
repeat: auto

# The rates are ceilings. They come down to what the machine and the slowest proxy carry with ease.
fit-rate: true
sweeps:
  messages:
    amount: 100
    rate: 10000
    warmup: 200ms
    duration: 300ms
    metrics: [proxy.cpuPerMessage, rtt.p50]
  ws-handshakes:
    amount: 550
    connect-rate: 1000
    warmup: 150ms
    messages: 0
    metrics: [proxy.cpuPerConnection]
  wss-handshakes:
    amount: 130
    connect-rate: 300
    warmup: 100ms
    messages: 0
    tls: true
    metrics: [proxy.cpuPerConnection]
  idle:
    amount: 1000
    connect-rate: 750
    warmup: 50ms
    hold: 0s
    metrics: [proxy.memoryPerConnection]
