title: BalancerBattle, messaging
description: "BalancerBattle's second test: 100 messages on each of 1,000 to 5,000 connections."
source: github.com/observing/balancerbattle (2013; three 512 MB hosts)
proxies: [http-proxy, nginx, haproxy, control]
repeat: 3

workers: 6
amount: [1000, 2000, 5000]
concurrent: 100
messages: 100
metrics: [handshake.mean, rtt.mean, elapsed, proxy.peakMemory, proxy.cpuPerMessage]

published:
  - metric: proxy.peakMemory
    where: { amount: 5000 }
    values: { http-proxy: 450MB, nginx: 35MB, haproxy: 53MB }

claims:
  - claim: At 5,000 connections nginx and HAProxy need less memory than http-proxy
    checks:
      - { metric: proxy.peakMemory, of: { target: nginx, amount: 5000 }, over: { target: http-proxy }, below: 1 }
      - { metric: proxy.peakMemory, of: { target: haproxy, amount: 5000 }, over: { target: http-proxy }, below: 1 }
