protocol: socket.io
users:
  - loop:
      - name: ask
        request: [ask, { text: "hello from {{id}}", pass: "{{seq}}" }]
