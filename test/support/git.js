import { execFileSync } from 'node:child_process';

/** Makes a folder a repository, with all that is in it as its one commit. */
export function commitAll(cwd) {
  for (const args of ['init', 'add .', '-c user.name=a -c user.email=a@a.test -c commit.gpgsign=false commit -m a'])
    execFileSync('git', args.split(' '), { cwd, stdio: 'ignore' });
}
