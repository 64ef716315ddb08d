import { serveAgent } from '../../experiment/ssh.js';

export default function agent() {
  serveAgent();
  return new Promise(() => {});
}
