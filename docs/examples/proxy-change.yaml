# The old config against the new one. The job puts both templates beside this file.
title: nginx.conf, before and after
proxies:
  - { name: before, use: nginx, template: before.conf }
  - { name: after, use: nginx, template: nginx.conf }
control: before
repeat: 8

amount: 100
rate: 10000
warmup: 1s
duration: 3s
metrics: [proxy.cpuPerMessage, rtt.p50, proxy.peakMemory]

threshold:
  - after:proxy.cpuPerMessage < before + 15%
  - after:rtt.p50 < before + 200us
