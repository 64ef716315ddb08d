url: ws://127.0.0.1:3000
protocol: socket.io
amount: 200
duration: 30s
users:
  - name: member
    setup:
      - name: join
        request: [join, { user: "{{id}}" }]
        capture: { room: 0.room }
        joins: "{{room}}"
    interval: 1s
    loop:
      - name: say
        request: [say, { text: "hello {{stamp}}" }]
        publishes: "{{room}}"
threshold: [step.say.p99<500ms, delivery.p99<500ms]
