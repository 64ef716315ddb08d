import { serveStation } from '../../battle/ssh.js';

export default function agent() {
  serveStation();
  return new Promise(() => {});
}
