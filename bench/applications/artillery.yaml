config:
  socketio: { transports: [websocket] }
  phases:
    - { duration: 1, arrivalCount: "{{ $env.USER_COUNT }}" }
scenarios:
  - engine: socketio
    flow:
      - count: "{{ $env.COUNT }}"
        loop:
          - emit: [ask, { text: "hello from {{ $uuid }}", pass: "{{ $loopCount }}" }]
            acknowledge: { match: { json: "$.0.pass", value: "{{ $loopCount }}" } }
