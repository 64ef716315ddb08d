command: [haproxy, -db, -f, "{{config}}"]
template: ../haproxy/haproxy.cfg
version: [-v]
install: { apt: haproxy, brew: haproxy }
scale: threads
vars: { tcp: true }
