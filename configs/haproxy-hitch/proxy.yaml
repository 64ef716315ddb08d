# hitch, the successor of stud, ends TLS in front of HAProxy.
command: [hitch, "--config={{config}}"]
template: hitch.conf
reload: SIGHUP
version: [--version]
install: { apt: hitch, brew: hitch }
tls: only
behind: haproxy
env:
  OPENSSL_CONF: "{{home}}/openssl.cnf"
