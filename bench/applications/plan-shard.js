// FILE USERS SHARDS: plans a shard as far as its workers' jobs, and prints the most memory that this took, in bytes.
import { planJobs } from '../../src/load/worker-job.js';
import { planRun } from '../../src/plan/run-plan.js';

const [data, amount, shardCount] = process.argv.slice(2);
const { points, shard } = planRun({
  url: 'ws://127.0.0.1:3000/{{name}}?token={{token}}',
  data,
  amount,
  shard: `1/${shardCount}`,
});
JSON.stringify(await planJobs(points[0].load, shard));
console.log(1024 * process.resourceUsage().maxRSS);
