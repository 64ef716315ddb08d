title: Fan-out
description: Ten publishers' messages, each delivered to 199 other users through each proxy.
proxies: [control, http-proxy, nginx, haproxy]
amount: 200
publishers: 10
rate: 40
buffer: 256
warmup: 500ms
duration: 2s
timeout: 5s
repeat: 5
