title: NGINX web server performance
description: "nginx serving files to wrk: requests, new connections and throughput, by its number of workers."
source: NGINX's web server performance study, NGINX blog (nginx 1.9.7; two 36-core hosts, 2 × 40 GbE)
workload: http
proxies: [{ name: nginx, use: nginx-files }]
repeat: 3

proxy-workers: [1, 2, 4, 8, 16]
within-cpus: true
amount: 50
duration: 3s
tls-version: "1.2"

sweeps:
  requests:
    tls: [false, true]
    buffer: [0, 1KiB, 10KiB, 100KiB]
    metrics: [requests.rate, proxy.messagesPerCpuSecond]
  connections:
    keepalive: false
    buffer: 0
    metrics: [connections.rate, proxy.messagesPerCpuSecond]
  tls-connections:
    keepalive: false
    buffer: 0
    tls: true
    tls-key: [rsa, ecdsa]
    metrics: [connections.rate, proxy.messagesPerCpuSecond]
  throughput:
    buffer: [100KiB, 1MiB, 10MiB]
    metrics: [bandwidth, proxy.bytesPerCpuSecond]

claims:
  - claim: Requests grow nearly in line with workers; two serve at least 1.6 times what one does
    checks:
      - { metric: requests.rate, of: { sweep: requests, proxy-workers: 2, buffer: 1KiB }, over: { proxy-workers: 1 }, above: 1.6 }
  - claim: They go on doing so up to 16 workers, which serve at least 12 times what one does
    checks:
      - { metric: requests.rate, of: { sweep: requests, proxy-workers: 16, buffer: 1KiB }, over: { proxy-workers: 1 }, above: 12 }
  # Judged by nginx's CPU, since verifying an ECDSA signature costs wrk more than making it costs nginx.
  - claim: An elliptic-curve certificate is 2 to 3 times as fast as RSA
    checks:
      - { metric: proxy.messagesPerCpuSecond, of: { tls-key: ecdsa, proxy-workers: 1 }, over: { tls-key: rsa }, above: 2, below: 3 }

published:
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: false, buffer: 0 }, values: { nginx: 145551 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: false, buffer: 1KiB }, values: { nginx: 74091 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: false, buffer: 10KiB }, values: { nginx: 54684 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: false, buffer: 100KiB }, values: { nginx: 33125 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: true, buffer: 0 }, values: { nginx: 71561 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: true, buffer: 1KiB }, values: { nginx: 40207 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: true, buffer: 10KiB }, values: { nginx: 23308 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 1, tls: true, buffer: 100KiB }, values: { nginx: 4830 } }
  - { metric: connections.rate, where: { sweep: connections, proxy-workers: 1 }, values: { nginx: 34344 } }
  - { metric: connections.rate, where: { sweep: tls-connections, proxy-workers: 1, tls-key: rsa }, values: { nginx: 428 } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 1, buffer: 100KiB }, values: { nginx: 13Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 1, buffer: 1MiB }, values: { nginx: 48Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 1, buffer: 10MiB }, values: { nginx: 68Gbit/s } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: false, buffer: 0 }, values: { nginx: 249293 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: false, buffer: 1KiB }, values: { nginx: 131466 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: false, buffer: 10KiB }, values: { nginx: 102069 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: false, buffer: 100KiB }, values: { nginx: 62554 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: true, buffer: 0 }, values: { nginx: 151325 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: true, buffer: 1KiB }, values: { nginx: 85139 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: true, buffer: 10KiB }, values: { nginx: 48654 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 2, tls: true, buffer: 100KiB }, values: { nginx: 9871 } }
  - { metric: connections.rate, where: { sweep: connections, proxy-workers: 2 }, values: { nginx: 54368 } }
  - { metric: connections.rate, where: { sweep: tls-connections, proxy-workers: 2, tls-key: rsa }, values: { nginx: 869 } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 2, buffer: 100KiB }, values: { nginx: 20Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 2, buffer: 1MiB }, values: { nginx: 69Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 2, buffer: 10MiB }, values: { nginx: 71Gbit/s } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: false, buffer: 0 }, values: { nginx: 543061 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: false, buffer: 1KiB }, values: { nginx: 261269 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: false, buffer: 10KiB }, values: { nginx: 207848 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: false, buffer: 100KiB }, values: { nginx: 88691 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: true, buffer: 0 }, values: { nginx: 324654 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: true, buffer: 1KiB }, values: { nginx: 178395 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: true, buffer: 10KiB }, values: { nginx: 96808 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 4, tls: true, buffer: 100KiB }, values: { nginx: 19355 } }
  - { metric: connections.rate, where: { sweep: connections, proxy-workers: 4 }, values: { nginx: 123164 } }
  - { metric: connections.rate, where: { sweep: tls-connections, proxy-workers: 4, tls-key: rsa }, values: { nginx: 1735 } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 4, buffer: 100KiB }, values: { nginx: 45Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 4, buffer: 1MiB }, values: { nginx: 67Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 4, buffer: 10MiB }, values: { nginx: 71Gbit/s } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: false, buffer: 0 }, values: { nginx: 1048421 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: false, buffer: 1KiB }, values: { nginx: 524745 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: false, buffer: 10KiB }, values: { nginx: 392151 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: false, buffer: 100KiB }, values: { nginx: 91640 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: true, buffer: 0 }, values: { nginx: 647213 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: true, buffer: 1KiB }, values: { nginx: 359576 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: true, buffer: 10KiB }, values: { nginx: 198818 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 8, tls: true, buffer: 100KiB }, values: { nginx: 38900 } }
  - { metric: connections.rate, where: { sweep: connections, proxy-workers: 8 }, values: { nginx: 194967 } }
  - { metric: connections.rate, where: { sweep: tls-connections, proxy-workers: 8, tls-key: rsa }, values: { nginx: 3399 } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 8, buffer: 100KiB }, values: { nginx: 50Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 8, buffer: 1MiB }, values: { nginx: 68Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 8, buffer: 10MiB }, values: { nginx: 72Gbit/s } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: false, buffer: 0 }, values: { nginx: 2001846 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: false, buffer: 1KiB }, values: { nginx: 972382 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: false, buffer: 10KiB }, values: { nginx: 663921 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: false, buffer: 100KiB }, values: { nginx: 91623 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: true, buffer: 0 }, values: { nginx: 1262999 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: true, buffer: 1KiB }, values: { nginx: 690329 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: true, buffer: 10KiB }, values: { nginx: 383860 } }
  - { metric: requests.rate, where: { sweep: requests, proxy-workers: 16, tls: true, buffer: 100KiB }, values: { nginx: 77427 } }
  - { metric: connections.rate, where: { sweep: connections, proxy-workers: 16 }, values: { nginx: 255032 } }
  - { metric: connections.rate, where: { sweep: tls-connections, proxy-workers: 16, tls-key: rsa }, values: { nginx: 6676 } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 16, buffer: 100KiB }, values: { nginx: 48Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 16, buffer: 1MiB }, values: { nginx: 66Gbit/s } }
  - { metric: bandwidth, where: { sweep: throughput, proxy-workers: 16, buffer: 10MiB }, values: { nginx: 71Gbit/s } }
