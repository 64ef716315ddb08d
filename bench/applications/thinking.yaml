users:
  - setup:
      - name: login
        request: { id: "{{uuid}}", user: "{{id}}" }
        capture: { session: id }
    loop:
      - think: 5s..15s
      - name: read
        request: { id: "{{uuid}}", session: "{{session}}", pass: "{{seq}}" }
        expect: { session: "{{session}}" }
