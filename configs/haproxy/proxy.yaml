command: [haproxy, -db, -f, "{{config}}"]
template: haproxy.cfg
version: [-v]
install: { apt: haproxy, brew: haproxy }
scale: threads
