url: ws://127.0.0.1:3000/rpc
protocol: json-rpc
data: users.csv
data-reuse: true
amount: 100
duration: 30s
users:
  - name: reader
    share: 90
    setup: &login
      - name: login
        request: { method: login, params: { token: "{{token}}" } }
        capture: { session: result.session }
    interval: 1s
    loop:
      - name: read
        request: { method: read, params: { session: "{{session}}" } }
        expect: { result: { ok: true } }
  - { name: writer, share: 10, setup: *login, module: writer.js }
