title: BalancerBattle
description: "BalancerBattle's two tables: 10,000 short-lived connections over ws and over wss."
source: github.com/observing/balancerbattle (2013; three 512 MB hosts, RC4, and stud where hitch is now)
proxies: [http-proxy, nginx, haproxy, haproxy-hitch, control]
repeat: 3

workers: 6
amount: 10000
concurrent: 100
tls: [false, true]
metrics: [handshake.mean, rtt.mean, elapsed, proxy.peakMemory, proxy.cpuPerConnection]

published:
  - metric: handshake.mean
    where: &ws { tls: false, amount: 10000 }
    values: { http-proxy: 293ms, nginx: 252ms, haproxy: 209ms, control: 189ms }
  - metric: rtt.mean
    where: *ws
    values: { http-proxy: 44ms, nginx: 16ms, haproxy: 18ms, control: 16ms }
  - metric: elapsed
    where: *ws
    values: { http-proxy: 30168ms, nginx: 28433ms, haproxy: 26974ms, control: 25310ms }
  - metric: proxy.peakMemory
    where: *ws
    values: { http-proxy: 70MB, nginx: 10MB, haproxy: 7MB }
  - metric: handshake.mean
    where: &wss { tls: true, amount: 10000 }
    values: { http-proxy: 679ms, nginx: 470ms, haproxy: 464ms, haproxy-hitch: 492ms, control: 703ms }
  - metric: rtt.mean
    where: *wss
    values: { http-proxy: 62ms, nginx: 30ms, haproxy: 25ms, haproxy-hitch: 42ms, control: 65ms }
  - metric: elapsed
    where: *wss
    values: { http-proxy: 68670ms, nginx: 50180ms, haproxy: 50058ms, haproxy-hitch: 52403ms, control: 71500ms }

# The study ranked by total time. Where the generator sets the pace that cannot tell proxies apart, and CPU can.
claims:
  - claim: nginx and HAProxy are level in total time, within 15%
    checks:
      - { metric: elapsed, of: { target: nginx }, over: { target: haproxy }, above: 0.85, below: 1.15 }
  - claim: nginx and HAProxy are ahead of http-proxy in total time
    checks:
      - { metric: elapsed, of: { target: nginx }, over: { target: http-proxy }, below: 1 }
      - { metric: elapsed, of: { target: haproxy }, over: { target: http-proxy }, below: 1 }
  - claim: nginx and HAProxy are ahead of http-proxy in CPU
    checks:
      - { metric: proxy.cpuPerConnection, of: { target: nginx }, over: { target: http-proxy }, below: 1 }
      - { metric: proxy.cpuPerConnection, of: { target: haproxy }, over: { target: http-proxy }, below: 1 }
  - claim: nginx and HAProxy need less memory than http-proxy
    checks:
      - { metric: proxy.peakMemory, of: { target: nginx }, over: { target: http-proxy }, below: 1 }
      - { metric: proxy.peakMemory, of: { target: haproxy }, over: { target: http-proxy }, below: 1 }
