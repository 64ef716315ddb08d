import { basename } from 'node:path';
import { isGlob } from '../source.js';
import { everyStatement, named, refusal } from '../statement.js';
import { parseNginx } from './syntax.js';

/** @import { Statement } from '../statement.js' */

const MAX_DEPTH = 16;

/** Files that come with nginx or certbot and are seldom in a repository, as far as they bear on a WebSocket. */
const STOCK = new Map([
  ...['mime.types', 'fastcgi_params', 'fastcgi.conf', 'fastcgi-php.conf', 'uwsgi_params', 'scgi_params'].map(
    (name) => /** @type {[string, string]} */ ([name, '']),
  ),
  [
    'proxy_params',
    `proxy_set_header Host $http_host; proxy_set_header X-Real-IP $remote_addr;
     proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; proxy_set_header X-Forwarded-Proto $scheme;`,
  ],
  [
    'options-ssl-nginx.conf',
    'ssl_protocols TLSv1.2 TLSv1.3; ssl_session_cache shared:le:10m; ssl_session_tickets off;',
  ],
]);

/**
 * @param {Statement} include
 * @param {import('../source.js').Source} source
 * @param {import('../copy.js').Notes} notes
 */
function filesOf(include, source, notes) {
  const { words, block } = include;
  if (words.length !== 2 || block) throw refusal(include, 'include takes one path');
  const stock = STOCK.get(basename(words[1]));
  const mayBeAbsent = isGlob(words[1]) || stock !== undefined;
  const files = mayBeAbsent ? source.readAll(words[1], include) : [source.readOne(words[1], include)];
  if (files.length > 0) {
    notes.change(include, `replaced by ${files.map(({ name }) => name).join(', ')}`);
    return files;
  }
  if (stock === undefined) notes.miss(include);
  else notes.change(include, `replaced by a stand-in for ${basename(words[1])}`);
  return [{ name: `stand-in for ${basename(words[1])}`, text: stock ?? '' }];
}

/**
 * A lone site often leans on the map from nginx's own guide to WebSockets, which is then in the main file.
 * @param {Statement[]} statements
 * @param {import('../copy.js').Notes} notes
 */
function upgradeMapFor(statements, notes) {
  const uses = everyStatement(statements).filter(({ words }) => words.includes('$connection_upgrade'));
  if (uses.length === 0 || named(uses, 'map', 'set').length > 0) return [];
  notes.change(uses[0], 'gets the usual map for $connection_upgrade');
  return parseNginx({ name: 'map', text: 'map $http_upgrade $connection_upgrade { default upgrade; "" close; }' });
}

/**
 * The whole config, with each include replaced by what it names. A lone site gets an `http` block around it.
 * @param {{ name: string, text: string }} main
 * @param {import('../source.js').Source} source
 * @param {import('../copy.js').Notes} notes
 */
export function readNginx(main, source, notes) {
  /** @type {(statements: Statement[], chain: string[]) => Statement[]} */
  const expand = (statements, chain) =>
    statements.flatMap((statement) => {
      const { words, block } = statement;
      if (words[0] !== 'include') return [{ ...statement, ...(block && { block: expand(block, chain) }) }];
      if (chain.length > MAX_DEPTH) throw refusal(statement, `includes are nested beyond the limit of ${MAX_DEPTH}`);
      return filesOf(statement, source, notes).flatMap((file) => {
        const longer = [...chain, file.name];
        if (chain.includes(file.name)) throw refusal(statement, `a file includes itself: ${longer.join(' > ')}`);
        return expand(parseNginx(file), longer);
      });
    });
  const statements = expand(parseNginx(main), [main.name]);
  const isWhole = named(statements, 'http', 'events', 'stream').length > 0;
  if (isWhole) return statements;
  return [{ words: ['http'], at: main.name, block: [...upgradeMapFor(statements, notes), ...statements] }];
}
