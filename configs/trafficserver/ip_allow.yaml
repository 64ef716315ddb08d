# With no rule, every client is refused.
ip_allow:
  - { apply: in, ip_addrs: [0/0, "::/0"], action: allow, methods: ALL }
