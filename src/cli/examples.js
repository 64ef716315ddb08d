/** @param {string[]} lines */
const examples = (...lines) => `\nExamples:\n${lines.map((line) => `  wsbattle ${line}`).join('\n')}`;

/** @type {Record<string, string>} By command. */
export const EXAMPLES = {
  wsbattle: examples('-A 1000 -C 100 ws://127.0.0.1:8080', 'battle --repeat 5 -o report.html', 'battle --help'),
  run: examples(
    '--workers 6 --amount 10000 --concurrent 100 ws://127.0.0.1:8080',
    "-A 500 --rate 5000 --duration 30s --threshold 'rtt.p99<5ms' ws://127.0.0.1:8080",
    '-A 50000 -M 0 --hold 1m ws://127.0.0.1:8080',
    "-A 100 --data users.csv -H 'Authorization: Bearer {{token}}' ws://127.0.0.1:8080",
    '--stage 1m:1000 --stage 1m:5000 --interval 1s ws://127.0.0.1:8080',
    'test.yaml --trace',
  ),
  battle: examples(
    'battle',
    'battle cost --proxies nginx,haproxy -o cost.html',
    'battle --proxies nginx -A 1000 --interval 1s --duration 20s --reconnect 1s..5s --at 5s:reload',
    "battle test.yaml --backend 'node app.js {{port}}'",
    'battle nginx-idle -A 50000',
    'battle my.yaml --on proxy=edge1 --on backend=app1',
  ),
  echo: examples('echo --port 8080', 'echo --host 0.0.0.0 --port 8443 --tls'),
  report: examples('report result.json -o report.html -o summary.md', "report result.json --threshold 'rtt.p99<5ms'"),
  compare: examples('compare base.json new.json --tolerance 10%'),
  merge: examples('merge shard-*.json -o whole.json', "merge pods.log --threshold 'rtt.p99<50ms'"),
  kubernetes: examples('kubernetes --shards 4 --image wsbattle:0.2.0 -A 100000 --hold 5m ws://chat:8080 > job.yaml'),
  doctor: examples('doctor'),
};
