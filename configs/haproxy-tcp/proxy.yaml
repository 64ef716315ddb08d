# Only a master process can reload, and other trials are spared its memory.
command: [haproxy, "{{#reloads}}-W{{/reloads}}", -db, -f, "{{config}}"]
template: ../haproxy/haproxy.cfg
reload: SIGUSR2
version: [-v]
install: { apt: haproxy, brew: haproxy }
scale: threads
vars: { tcp: true }
