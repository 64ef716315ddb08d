title: Quick battle
description: BalancerBattle's short-lived connections, once through each proxy.
proxies: [control, http-proxy, nginx, haproxy]
amount: 10000
concurrent: 100
