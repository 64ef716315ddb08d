# Where the program is named httpd, set `binary`, and `vars.modules` to the folder of its modules.
command: [apache2, -d, "{{folder}}", -f, "{{config}}", -D, FOREGROUND]
template: httpd.conf
reload: SIGUSR1
version: [-v]
install: { apt: apache2-bin }
# Each tunnel has an epoll set beside its two sockets.
files-each: 3
vars:
  modules: /usr/lib/apache2/modules
