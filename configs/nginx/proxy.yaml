command:
  - nginx
  - -p
  - "{{folder}}/"
  # Before 1.19.5 there is no -e, and nginx tries the system's error log until it has read its config.
  - "{{^vars.oldNginx}}-e{{/vars.oldNginx}}"
  - "{{^vars.oldNginx}}stderr{{/vars.oldNginx}}"
  - -c
  - "{{config}}"
vars-before:
  1.19.5: { oldNginx: true }
template: nginx.conf
reload: SIGHUP
version: [-v]
install: { apt: nginx, brew: nginx }
