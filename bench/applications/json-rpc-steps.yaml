protocol: json-rpc
users:
  - loop:
      - name: ask
        request: { method: ask, params: { text: "hello from {{id}}", pass: "{{seq}}" } }
