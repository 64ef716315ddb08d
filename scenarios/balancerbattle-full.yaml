title: BalancerBattle, every size
description: BalancerBattle's short-lived connections from 2,000 to 30,000, over ws and over wss.
source: github.com/observing/balancerbattle (2013; three 512 MB hosts, RC4, and stud where hitch is now)
proxies: [http-proxy, nginx, haproxy, haproxy-hitch, control]

workers: 6
concurrent: 100
tls: [false, true]
amount: [2000, 5000, 10000, 20000, 30000]
metrics: [handshake.mean, rtt.mean, elapsed, proxy.peakMemory, proxy.cpuPerConnection]

published:
  - metric: elapsed
    where: { tls: false, amount: 10000 }
    values: { http-proxy: 30168ms, nginx: 28433ms, haproxy: 26974ms, control: 25310ms }
  - metric: elapsed
    where: { tls: true, amount: 10000 }
    values: { http-proxy: 68670ms, nginx: 50180ms, haproxy: 50058ms, haproxy-hitch: 52403ms, control: 71500ms }
