import cluster from 'node:cluster';
import { constants } from 'node:crypto';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createRequire } from 'node:module';
import httpProxy from 'http-proxy';

/** @param {any} config */
function serve({ listen, backends, tls }) {
  const proxy = httpProxy.createProxyServer();
  const agent = new http.Agent({ keepAlive: true });
  let turn = 0;
  let living = backends;
  const nextBackend = () => living[turn++ % living.length];

  const server = tls
    ? https.createServer({
        cert: readFileSync('cert.pem'),
        key: readFileSync('key.pem'),
        minVersion: tls.version,
        maxVersion: tls.version,
        ciphers: tls.cipher,
        ecdhCurve: tls.curves,
        secureOptions: constants.SSL_OP_NO_TICKET,
      })
    : http.createServer();
  // Whether the client keeps its connection is no concern of the backend's, nor the other way round.
  const headers = { connection: 'keep-alive' };
  server.on('request', (request, response) => proxy.web(request, response, { target: nextBackend(), agent, headers }));
  proxy.on('proxyRes', (response) => delete response.headers.connection);
  server.on('upgrade', (request, socket, head) => {
    // http-proxy crashes on a reset in mid-handshake unless the socket has a handler.
    socket.on('error', () => socket.destroy());
    proxy.ws(request, socket, head, { target: nextBackend() });
  });
  // It also leaks each side of a tunnel whose other side has closed.
  proxy.on('proxyReqWs', (proxyRequest, _request, socket) => {
    proxyRequest.once('upgrade', (_response, upstream) => {
      socket.once('close', () => upstream.destroy());
      upstream.once('close', () => socket.destroySoon());
    });
  });
  // It cannot try a request again, so a backend that has refused one gets no more.
  proxy.on('error', (error, _request, client) => {
    const { code, port } = /** @type {any} */ (error);
    const others = living.filter((/** @type {{ port: number }} */ backend) => backend.port !== port);
    if (code === 'ECONNREFUSED' && others.length > 0) living = others;
    client.destroy();
  });
  server.listen(listen);
}

if (process.argv[2] === '--version') {
  console.log(createRequire(import.meta.url)('http-proxy/package.json').version);
} else {
  const config = JSON.parse(readFileSync(process.argv[2], 'utf8'));
  if (config.workers > 1 && cluster.isPrimary) for (let i = 0; i < config.workers; i++) cluster.fork();
  else serve(config);
}
