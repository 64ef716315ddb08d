# The load and the gate. The job names the config with --config, and its old version, the control, with --against.
title: The proxy's config, before and after
repeat: auto
time-limit: 45s

# The rates are ceilings, and come down to what the runner carries with ease.
fit-rate: true
sweeps:
  messages:
    amount: 100
    rate: 10000
    warmup: 200ms
    duration: 400ms
    metrics: [proxy.cpuPerMessage]
  handshakes:
    amount: 400
    connect-rate: 800
    warmup: 100ms
    messages: 0
    metrics: [proxy.cpuPerConnection]
also-show: [rtt.p50, proxy.peakMemory]

threshold:
  - proxy.cpuPerMessage < control + 5%
  - proxy.cpuPerConnection < control + 5%
  # On a runner with CPUs of its own, add: rtt.p50 < control + 100us
