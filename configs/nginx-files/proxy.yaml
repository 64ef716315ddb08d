# nginx answering every request with one file: a target of its own, and the backend of HTTP workloads.
command: [nginx, -p, "{{folder}}/", -e, stderr, -c, "{{config}}"]
template: nginx.conf
version: [-v]
install: { apt: nginx, brew: nginx }
serves: true
