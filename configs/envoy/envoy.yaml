# As Envoy's advice on benchmarks has it: no circuit breaking, request ids or statistics. There is no admin port.
stats_config:
  stats_matcher: { reject_all: true }

static_resources:
  listeners:
    - address:
        socket_address: { address: "{{address}}", port_value: {{port}} }
      enable_reuse_port: true
      tcp_backlog_size: {{backlog}}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: clients
                codec_type: HTTP1
                generate_request_id: false
                # The default drops an idle tunnel after five minutes.
                stream_idle_timeout: 0s
                # The default holds each connection for a second after the backend has closed it.
                delayed_close_timeout: 0s
                upgrade_configs: [{ upgrade_type: websocket }]
                route_config:
                  virtual_hosts:
                    - name: everything
                      domains: ["*"]
                      routes:
                        - match: { prefix: / }
                          route: { cluster: backend, timeout: 0s }
                http_filters:
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                      dynamic_stats: false
          {{#tls}}
          transport_socket:
            name: envoy.transport_sockets.tls
            typed_config:
              "@type": type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext
              disable_stateless_session_resumption: true
              disable_stateful_session_resumption: true
              common_tls_context:
                tls_certificates:
                  - { certificate_chain: { filename: cert.pem }, private_key: { filename: key.pem } }
                tls_params:
                  tls_minimum_protocol_version: TLSv1_{{#tls13}}3{{/tls13}}{{^tls13}}2{{/tls13}}
                  tls_maximum_protocol_version: TLSv1_{{#tls13}}3{{/tls13}}{{^tls13}}2{{/tls13}}
                  {{^tls13}}
                  cipher_suites: [{{cipher}}]
                  {{/tls13}}
                  ecdh_curves: [X25519, P-256]
          {{/tls}}

  clusters:
    - name: backend
      connect_timeout: 60s
      lb_policy: ROUND_ROBIN
      circuit_breakers:
        thresholds:
          - { max_connections: 1000000000, max_pending_requests: 1000000000, max_requests: 1000000000 }
      load_assignment:
        cluster_name: backend
        endpoints:
          - lb_endpoints:
              {{#backends}}
              - endpoint:
                  address:
                    socket_address: { address: "{{backendAddress}}", port_value: {{backendPort}} }
              {{/backends}}
