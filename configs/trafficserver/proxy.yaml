command: [traffic_server]
template: parent.config
version: [--version]
install: { apt: trafficserver }
scale: threads
# The records that differ between trials. The others are in records.config, which is the format of version 9.
env:
  PROXY_CONFIG_CONFIG_DIR: "{{home}}"
  PROXY_CONFIG_LOCAL_STATE_DIR: "{{folder}}"
  PROXY_CONFIG_LOG_LOGFILE_DIR: "{{folder}}"
  PROXY_CONFIG_HOSTDB_STORAGE_PATH: "{{folder}}"
  PROXY_CONFIG_HTTP_PARENT_PROXY_FILE: "{{folder}}/{{config}}"
  PROXY_CONFIG_HTTP_SERVER_PORTS: "{{port}}:ip-in=[{{address}}]{{#tls}}:ssl:proto=http{{/tls}}"
  PROXY_CONFIG_NET_LISTEN_BACKLOG: "{{backlog}}"
  PROXY_CONFIG_NET_CONNECTIONS_THROTTLE: "{{sockets}}"
  PROXY_CONFIG_EXEC_THREAD_LIMIT: "{{workers}}"
  PROXY_CONFIG_SSL_SERVER_MULTICERT_FILENAME: "{{#tls}}ssl_multicert.config{{/tls}}{{^tls}}/dev/null{{/tls}}"
  PROXY_CONFIG_SSL_SERVER_CERT_PATH: "{{folder}}"
  PROXY_CONFIG_SSL_SERVER_PRIVATE_KEY_PATH: "{{folder}}"
  PROXY_CONFIG_SSL_TLSV1_2: "{{#tls13}}0{{/tls13}}{{^tls13}}1{{/tls13}}"
  PROXY_CONFIG_SSL_TLSV1_3: "{{#tls13}}1{{/tls13}}{{^tls13}}0{{/tls13}}"
  PROXY_CONFIG_SSL_SERVER_CIPHER_SUITE: "{{^tls13}}{{cipher}}{{/tls13}}{{#tls13}}DEFAULT{{/tls13}}"
  PROXY_CONFIG_SSL_SERVER_TLSV1_3_CIPHER_SUITES: "{{#tls13}}{{cipher}}{{/tls13}}"
  PROXY_CONFIG_SSL_SERVER_GROUPS_LIST: "{{curves}}"
  # Without this it binds its threads to CPUs of its own choice.
  HWLOC_THISSYSTEM: 0
  # As it starts, it would ask the machine's resolver for the names of its own addresses.
  RES_OPTIONS: attempts:0
