title: NGINX WebSocket performance, long-lived connections
description: Memory and CPU of nginx for 1,000 to 50,000 held connections, by payload size and interval.
source: '"NGINX WebSocket Performance", NGINX blog (2014; nginx 1.7.0 with six workers)'
proxies: [nginx]
repeat: 3

proxy-workers: 6
connect-rate: 5000
duration: 10s
metrics: [proxy.peakMemory, proxy.memoryPerConnection, proxy.cpu]

sweeps:
  connections: { amount: [1000, 10000, 25000, 50000], interval: 10s }
  size: { amount: 5000, buffer: [10, 1024, 4096], interval: 1s, duration: 3s }
  interval: { amount: 1000, interval: [100ms, 1s, 10s] }

claims:
  - claim: 50,000 connections take under 1 GB
    checks: [{ metric: proxy.peakMemory, of: { amount: 50000 }, below: 1GB }]
  - claim: 50,000 connections take under one core
    checks: [{ metric: proxy.cpu, of: { amount: 50000 }, below: 100% }]
  - claim: Memory per connection is the same at any number of connections, within 15%
    checks:
      - { metric: proxy.memoryPerConnection, of: { sweep: connections }, over: { amount: 10000 }, above: 0.85, below: 1.15 }
  - claim: Memory per connection depends on neither size nor frequency, within 15%
    checks:
      - { metric: proxy.memoryPerConnection, of: { sweep: size }, over: { buffer: 10 }, above: 0.85, below: 1.15 }
      - { metric: proxy.memoryPerConnection, of: { sweep: interval }, over: { interval: 10s }, above: 0.85, below: 1.15 }
  - claim: CPU follows the number of connections; five times as many at least double it
    checks: [{ metric: proxy.cpu, of: { sweep: connections, amount: 50000 }, over: { amount: 10000 }, above: 2 }]
