title: NGINX WebSocket performance, busy connections
description: 500 connections open at all times, each closed after 50 messages of 1 to 4,096 bytes.
source: '"NGINX WebSocket Performance", NGINX blog (2014; nginx 1.7.0 with six workers)'
proxies: [nginx]
repeat: 3

proxy-workers: 6
amount: 4000
max-open: 500
messages: 50
buffer: [1, 128, 1024, 4096]
metrics: [proxy.peakMemory, proxy.cpu, proxy.cpuPerMessage, messages.rate]

claims:
  - claim: Memory grows by less than 15% from 1 to 4,096 bytes
    checks: [{ metric: proxy.peakMemory, of: { buffer: 4096 }, over: { buffer: 1 }, below: 1.15 }]
