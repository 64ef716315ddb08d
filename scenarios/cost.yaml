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
    duration: 400ms
    metrics: [proxy.cpuPerMessage, rtt.p50]
  ws-handshakes:
    amount: 1000
    connect-rate: 1500
    warmup: 250ms
    messages: 0
    metrics: [proxy.cpuPerConnection]
  wss-handshakes:
    amount: 200
    connect-rate: 400
    warmup: 125ms
    messages: 0
    tls: true
    metrics: [proxy.cpuPerConnection]
  idle:
    amount: 2000
    connect-rate: 3000
    warmup: 100ms
    hold: 0s
    metrics: [proxy.memoryPerConnection]
