title: Proxying small HTTP requests
description: The battle's proxies on 1 KiB HTTP responses, with upstream keepalive on.
workload: http
proxies: [control, http-proxy, nginx, haproxy]
repeat: 5

amount: 50
buffer: 1KiB
duration: 3s
metrics: [requests.rate, rtt.p50, rtt.p99, proxy.cpuPerRequest]
also-show: [proxy.peakMemory, upstream.connectionsPerRequest]
