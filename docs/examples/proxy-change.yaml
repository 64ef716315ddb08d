# The old config against the new one. The job puts both templates beside this file.
title: nginx.conf, before and after
proxies:
  - { name: before, use: nginx, template: before.conf }
  - { name: after, use: nginx, template: nginx.conf }
control: before
repeat: auto
time-limit: 45s

amount: 100
rate: 10000
fit-rate: true
warmup: 200ms
duration: 500ms
metrics: [proxy.cpuPerMessage]
also-show: [rtt.p50, proxy.peakMemory]

threshold:
  - after:proxy.cpuPerMessage < before + 5%
  - after:rtt.p50 < before + 100us
