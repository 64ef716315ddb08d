http:
  routers:
    everything:
      rule: PathPrefix(`/`)
      service: backend
      {{#tls}}
      tls: {}
      {{/tls}}
  services:
    backend:
      loadBalancer:
        servers:
          {{#backends}}
          - url: "http://{{backend}}"
          {{/backends}}
{{#tls}}
tls:
  stores:
    default:
      defaultCertificate: { certFile: cert.pem, keyFile: key.pem }
  options:
    default:
      curvePreferences: [X25519]
      disableSessionTickets: true
      minVersion: VersionTLS1{{#tls13}}3{{/tls13}}{{^tls13}}2{{/tls13}}
      maxVersion: VersionTLS1{{#tls13}}3{{/tls13}}{{^tls13}}2{{/tls13}}
      {{^tls13}}
      cipherSuites: [{{cipherIana}}]
      {{/tls13}}
{{/tls}}
