command: [nginx, -p, "{{folder}}/", -e, stderr, -c, "{{config}}"]
template: nginx.conf
version: [-v]
install: { apt: nginx, brew: nginx }
