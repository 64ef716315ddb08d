// Written by `npm run schemas`.

export interface Scenario {
  /**
   * The heading of its reports.
   */
  title?: string | number | boolean;
  description?: string;
  /**
   * Where the published figures come from.
   */
  source?: string;
  /**
   * What `run` loads. A battle takes its proxies instead.
   */
  url?: string | (string | number | boolean)[];
  /**
   * What each kind of user does.
   *
   * @minItems 1
   * @maxItems 100
   */
  users?: {
    name?: string;
    /**
     * Its weight in the split of the amount (default 1).
     */
    share?: number;
    /**
     * Starts a pass this often, whether or not the last has ended.
     */
    interval?: string | number;
    /**
     * A topic that it is a member of just by connecting.
     */
    joins?: string | number;
    /**
     * Steps that run once on each connection.
     *
     * @maxItems 100
     */
    setup?: {
      /**
       * What it is timed and counted under.
       */
      name?: string;
      /**
       * Sends this, and times the reply.
       */
      request?: unknown;
      /**
       * Sends this, and goes on.
       */
      send?: unknown;
      /**
       * Pauses for a time, or a range such as 500ms..2s.
       */
      think?: string | number;
      /**
       * Times the wait for a pushed message that matches this pattern.
       */
      wait?: unknown;
      /**
       * A subset of the JSON, or a regular expression, that the reply must match.
       */
      expect?: unknown;
      /**
       * Dotted paths into the reply, by the name of their placeholder.
       */
      capture?: {
        [k: string]: string | number;
      };
      /**
       * After this step of its setup, the user should get what is published to this topic.
       */
      joins?: string | number;
      /**
       * The topic whose members should get the {{stamp}} in this message.
       */
      publishes?: string | number;
    }[];
    /**
     * The steps of one pass.
     *
     * @maxItems 100
     */
    loop?: {
      /**
       * What it is timed and counted under.
       */
      name?: string;
      /**
       * Sends this, and times the reply.
       */
      request?: unknown;
      /**
       * Sends this, and goes on.
       */
      send?: unknown;
      /**
       * Pauses for a time, or a range such as 500ms..2s.
       */
      think?: string | number;
      /**
       * Times the wait for a pushed message that matches this pattern.
       */
      wait?: unknown;
      /**
       * A subset of the JSON, or a regular expression, that the reply must match.
       */
      expect?: unknown;
      /**
       * Dotted paths into the reply, by the name of their placeholder.
       */
      capture?: {
        [k: string]: string | number;
      };
      /**
       * After this step of its setup, the user should get what is published to this topic.
       */
      joins?: string | number;
      /**
       * The topic whose members should get the {{stamp}} in this message.
       */
      publishes?: string | number;
    }[];
    /**
     * A module whose default export, async function (user), is one pass.
     */
    module?: string;
  }[];
  /**
   * websocket (the default), or http through wrk.
   */
  workload?: 'websocket' | 'http';
  /**
   * Names of built-in proxies, or definitions.
   */
  proxies?:
    | string
    | (
        | string
        | {
            /**
             * Its name in reports.
             */
            name?: string | number | boolean;
            /**
             * A built-in proxy, or a folder with a proxy.yaml, to start from.
             */
            use?: string;
            /**
             * An nginx or HAProxy config as it is deployed.
             */
            config?: string;
            /**
             * Another build of the program.
             */
            binary?: string;
            /**
             * A proxy that is running already.
             */
            url?: string;
            /**
             * Its process, to be sampled.
             */
            pid?: number;
            /**
             * The program and its arguments. It must stay in the foreground.
             */
            command?: string | (string | number | boolean)[];
            /**
             * Its config, a Mustache template.
             */
            template?: string;
            /**
             * Environment variables.
             */
            env?: {
              [k: string]: string | number | boolean;
            };
            /**
             * Arguments that make the program print its version.
             */
            version?: string | (string | number | boolean)[];
            /**
             * How it reloads: a signal such as SIGHUP, a command, or restart.
             */
            reload?: string | (string | number | boolean)[];
            /**
             * How to get it.
             */
            install?: {
              apt?: string;
              brew?: string;
              other?: string;
            };
            /**
             * Whether its workers are processes, or threads that share one open-file limit.
             */
            scale?: 'processes' | 'threads';
            /**
             * Open files that one connection takes.
             */
            'files-each'?: number;
            /**
             * Whether it takes part in trials with TLS.
             */
            tls?: 'also' | 'only' | 'never';
            /**
             * A second proxy that this one forwards to. Both are sampled.
             */
            behind?: string;
            /**
             * It answers HTTP requests itself, with no backend.
             */
            serves?: boolean;
            /**
             * Values for {{vars.NAME}} in its template and the backend's.
             */
            vars?: {
              [k: string]: string | number | boolean;
            };
            /**
             * By version: more vars for a program older than that.
             */
            'vars-before'?: {
              [k: string]: {
                [k: string]: string | number | boolean;
              };
            };
          }
      )[];
  /**
   * The proxy that the others are set against.
   */
  control?: string | number | boolean;
  /**
   * Rounds at each point, or auto.
   */
  repeat?: string | number | boolean;
  /**
   * How long auto may add rounds (default 60s).
   */
  'time-limit'?: string | number | boolean;
  /**
   * Lower each rate to what this machine and the slowest proxy carry with ease.
   */
  'fit-rate'?: boolean;
  /**
   * Gates, such as rtt.p99<5ms.
   */
  threshold?: string | number | boolean | (string | number | boolean)[];
  /**
   * Search for the highest rate, or number of users, that keeps the thresholds.
   */
  'find-capacity'?: boolean | 'rate' | 'users';
  /**
   * Your application's command, in place of the echo backend: node app.js {{port}}.
   */
  backend?: string | (string | number | boolean)[];
  /**
   * A fixed port for the backend, for a running proxy to forward to.
   */
  'backend-port'?: string | number | boolean;
  /**
   * The SSH host of each role.
   */
  on?: {
    proxy?: string;
    backend?: string;
    load?: string | number | boolean | (string | number | boolean)[];
  };
  /**
   * Leave out the points with more proxy workers than the machine has CPUs.
   */
  'within-cpus'?: boolean;
  /**
   * What the tables show and the verdicts rank.
   */
  metrics?: string | (string | number | boolean)[];
  /**
   * Metrics for a further table, which no verdict ranks.
   */
  'also-show'?: string | (string | number | boolean)[];
  /**
   * connections per URL (default 10000). A list is swept.
   */
  amount?: string | number | boolean | (string | number | boolean)[];
  /**
   * handshakes in flight per URL (default 100, unless --connect-rate; 0 is no cap). A list is swept.
   */
  concurrent?: string | number | boolean | (string | number | boolean)[];
  /**
   * new connections per second. A list is swept.
   */
  'connect-rate'?: string | number | boolean | (string | number | boolean)[];
  /**
   * connections open at once. A list is swept.
   */
  'max-open'?: string | number | boolean | (string | number | boolean)[];
  /**
   * keep all open until the last has finished, then this long
   */
  hold?: string | number | boolean;
  /**
   * for a handshake, a reply, a close (default 30s)
   */
  timeout?: string | number | boolean;
  /**
   * worker processes (default: the CPUs available)
   */
  workers?: string | number | boolean;
  /**
   * timed messages per connection; 0 only listens (default 1). A list is swept.
   */
  messages?: string | number | boolean | (string | number | boolean)[];
  /**
   * payload size (default 1024). A list is swept.
   */
  buffer?: string | number | boolean | (string | number | boolean)[];
  /**
   * send binary frames
   */
  binary?: string | number | boolean;
  /**
   * messages in flight per connection (default 1). A list is swept.
   */
  pipeline?: string | number | boolean | (string | number | boolean)[];
  /**
   * messages per second in total, not waiting for replies. A list is swept.
   */
  rate?: string | number | boolean | (string | number | boolean)[];
  /**
   * one message this often per connection, not waiting for replies. A list is swept.
   */
  interval?: string | number | boolean | (string | number | boolean)[];
  /**
   * open every connection, then send for this long (in place of -M)
   */
  duration?: string | number | boolean;
  /**
   * send unmeasured for this long before --duration, or open unmeasured under --connect-rate
   */
  warmup?: string | number | boolean;
  /**
   * the payload, or @FILE
   */
  message?:
    | string
    | number
    | boolean
    | unknown[]
    | {
        [k: string]: unknown;
      };
  /**
   * module whose utf8(size, cb) or binary(size, cb) makes each payload
   */
  generator?: string | number | boolean;
  /**
   * untimed message after opening, or @FILE
   */
  'first-message'?: string | number | boolean | (string | number | boolean)[];
  /**
   * what answers a message (default: its echo; for your own, also the same JSON id, or the next from a server that never pushes)
   */
  reply?: string | number | boolean;
  /**
   * only a message that matches is a reply
   */
  expect?: string | number | boolean;
  /**
   * CSV with a row per connection, for {{column}} in URL, headers, messages and --expect
   */
  data?: string | number | boolean;
  /**
   * the columns of a --data file that has no header, with commas between
   */
  'data-columns'?: string | number | boolean;
  /**
   * start again at the first row when --data runs out
   */
  'data-reuse'?: string | number | boolean;
  /**
   * move the number of users evenly to this over this time (in place of -A and --duration)
   */
  stage?: string | number | boolean | (string | number | boolean)[];
  /**
   * a dropped user comes back after a random wait in this range
   */
  reconnect?: string | number | boolean;
  /**
   * reload, restart, kill-backend or run:COMMAND, this long into the window
   */
  at?: string | number | boolean | (string | number | boolean)[];
  /**
   * what the server speaks, such as socket.io, or the path of a module; 8 and 13 are WebSocket versions
   */
  protocol?: string | number | boolean;
  /**
   * what the protocol's opening carries, such as a login
   */
  connect?:
    | string
    | number
    | boolean
    | unknown[]
    | {
        [k: string]: unknown;
      };
  /**
   * with no protocol, the JSON field that pairs a reply (default id)
   */
  match?: string | number | boolean;
  /**
   * answer the server's heartbeat
   */
  answer?: string | number | boolean | (string | number | boolean)[];
  /**
   * send a heartbeat this often
   */
  heartbeat?: string | number | boolean;
  /**
   * only this many send, and all others time the deliveries. A list is swept.
   */
  publishers?: string | number | boolean | (string | number | boolean)[];
  /**
   * request header
   */
  header?: string | number | boolean | (string | number | boolean)[];
  /**
   * Origin header
   */
  origin?: string | number | boolean;
  /**
   * subprotocol to ask for
   */
  subprotocol?: string | number | boolean | (string | number | boolean)[];
  /**
   * offer permessage-deflate. A list is swept.
   */
  deflate?: string | number | boolean | (string | number | boolean)[];
  /**
   * accepted for Thor's sake; frames are always masked
   */
  masked?: string | number | boolean;
  /**
   * source address
   */
  'local-address'?: string | number | boolean | (string | number | boolean)[];
  /**
   * trust the certificates in this PEM file
   */
  ca?: string | number | boolean;
  /**
   * client certificate (PEM)
   */
  cert?: string | number | boolean;
  /**
   * its private key (PEM)
   */
  key?: string | number | boolean;
  /**
   * TLS server name (default: the Host header, or the URL's host)
   */
  servername?: string | number | boolean;
  /**
   * do not verify the server's certificate
   */
  insecure?: string | number | boolean;
  /**
   * the path to ask the proxies for (default /, or the one in --config)
   */
  path?: string | number | boolean;
  /**
   * connect to the proxies over TLS. A list is swept.
   */
  tls?: string | number | boolean | (string | number | boolean)[];
  /**
   * RSA 2048 or ECDSA P-256 (default rsa). A list is swept.
   */
  'tls-key'?: string | number | boolean | (string | number | boolean)[];
  /**
   * TLS version (default 1.3). A list is swept.
   */
  'tls-version'?: string | number | boolean | (string | number | boolean)[];
  /**
   * workers of each proxy (default 1). A list is swept.
   */
  'proxy-workers'?: string | number | boolean | (string | number | boolean)[];
  /**
   * backend ports to balance over (default 1). A list is swept.
   */
  backends?: string | number | boolean | (string | number | boolean)[];
  /**
   * give a paced load to the proxies in short turns (default on)
   */
  turns?: string | number | boolean;
  /**
   * HTTP workload: reuse client connections (default on). A list is swept.
   */
  keepalive?: string | number | boolean | (string | number | boolean)[];
  /**
   * Named groups of points, each with settings of its own.
   */
  sweeps?: {
    [k: string]: {
      /**
       * connections per URL (default 10000). A list is swept.
       */
      amount?: string | number | boolean | (string | number | boolean)[];
      /**
       * handshakes in flight per URL (default 100, unless --connect-rate; 0 is no cap). A list is swept.
       */
      concurrent?: string | number | boolean | (string | number | boolean)[];
      /**
       * new connections per second. A list is swept.
       */
      'connect-rate'?: string | number | boolean | (string | number | boolean)[];
      /**
       * connections open at once. A list is swept.
       */
      'max-open'?: string | number | boolean | (string | number | boolean)[];
      /**
       * keep all open until the last has finished, then this long
       */
      hold?: string | number | boolean;
      /**
       * for a handshake, a reply, a close (default 30s)
       */
      timeout?: string | number | boolean;
      /**
       * worker processes (default: the CPUs available)
       */
      workers?: string | number | boolean;
      /**
       * timed messages per connection; 0 only listens (default 1). A list is swept.
       */
      messages?: string | number | boolean | (string | number | boolean)[];
      /**
       * payload size (default 1024). A list is swept.
       */
      buffer?: string | number | boolean | (string | number | boolean)[];
      /**
       * send binary frames
       */
      binary?: string | number | boolean;
      /**
       * messages in flight per connection (default 1). A list is swept.
       */
      pipeline?: string | number | boolean | (string | number | boolean)[];
      /**
       * messages per second in total, not waiting for replies. A list is swept.
       */
      rate?: string | number | boolean | (string | number | boolean)[];
      /**
       * one message this often per connection, not waiting for replies. A list is swept.
       */
      interval?: string | number | boolean | (string | number | boolean)[];
      /**
       * open every connection, then send for this long (in place of -M)
       */
      duration?: string | number | boolean;
      /**
       * send unmeasured for this long before --duration, or open unmeasured under --connect-rate
       */
      warmup?: string | number | boolean;
      /**
       * the payload, or @FILE
       */
      message?:
        | string
        | number
        | boolean
        | unknown[]
        | {
            [k: string]: unknown;
          };
      /**
       * module whose utf8(size, cb) or binary(size, cb) makes each payload
       */
      generator?: string | number | boolean;
      /**
       * untimed message after opening, or @FILE
       */
      'first-message'?: string | number | boolean | (string | number | boolean)[];
      /**
       * what answers a message (default: its echo; for your own, also the same JSON id, or the next from a server that never pushes)
       */
      reply?: string | number | boolean;
      /**
       * only a message that matches is a reply
       */
      expect?: string | number | boolean;
      /**
       * CSV with a row per connection, for {{column}} in URL, headers, messages and --expect
       */
      data?: string | number | boolean;
      /**
       * the columns of a --data file that has no header, with commas between
       */
      'data-columns'?: string | number | boolean;
      /**
       * start again at the first row when --data runs out
       */
      'data-reuse'?: string | number | boolean;
      /**
       * move the number of users evenly to this over this time (in place of -A and --duration)
       */
      stage?: string | number | boolean | (string | number | boolean)[];
      /**
       * a dropped user comes back after a random wait in this range
       */
      reconnect?: string | number | boolean;
      /**
       * reload, restart, kill-backend or run:COMMAND, this long into the window
       */
      at?: string | number | boolean | (string | number | boolean)[];
      /**
       * what the server speaks, such as socket.io, or the path of a module; 8 and 13 are WebSocket versions
       */
      protocol?: string | number | boolean;
      /**
       * what the protocol's opening carries, such as a login
       */
      connect?:
        | string
        | number
        | boolean
        | unknown[]
        | {
            [k: string]: unknown;
          };
      /**
       * with no protocol, the JSON field that pairs a reply (default id)
       */
      match?: string | number | boolean;
      /**
       * answer the server's heartbeat
       */
      answer?: string | number | boolean | (string | number | boolean)[];
      /**
       * send a heartbeat this often
       */
      heartbeat?: string | number | boolean;
      /**
       * only this many send, and all others time the deliveries. A list is swept.
       */
      publishers?: string | number | boolean | (string | number | boolean)[];
      /**
       * request header
       */
      header?: string | number | boolean | (string | number | boolean)[];
      /**
       * Origin header
       */
      origin?: string | number | boolean;
      /**
       * subprotocol to ask for
       */
      subprotocol?: string | number | boolean | (string | number | boolean)[];
      /**
       * offer permessage-deflate. A list is swept.
       */
      deflate?: string | number | boolean | (string | number | boolean)[];
      /**
       * accepted for Thor's sake; frames are always masked
       */
      masked?: string | number | boolean;
      /**
       * source address
       */
      'local-address'?: string | number | boolean | (string | number | boolean)[];
      /**
       * trust the certificates in this PEM file
       */
      ca?: string | number | boolean;
      /**
       * client certificate (PEM)
       */
      cert?: string | number | boolean;
      /**
       * its private key (PEM)
       */
      key?: string | number | boolean;
      /**
       * TLS server name (default: the Host header, or the URL's host)
       */
      servername?: string | number | boolean;
      /**
       * do not verify the server's certificate
       */
      insecure?: string | number | boolean;
      /**
       * the path to ask the proxies for (default /, or the one in --config)
       */
      path?: string | number | boolean;
      /**
       * connect to the proxies over TLS. A list is swept.
       */
      tls?: string | number | boolean | (string | number | boolean)[];
      /**
       * RSA 2048 or ECDSA P-256 (default rsa). A list is swept.
       */
      'tls-key'?: string | number | boolean | (string | number | boolean)[];
      /**
       * TLS version (default 1.3). A list is swept.
       */
      'tls-version'?: string | number | boolean | (string | number | boolean)[];
      /**
       * workers of each proxy (default 1). A list is swept.
       */
      'proxy-workers'?: string | number | boolean | (string | number | boolean)[];
      /**
       * backend ports to balance over (default 1). A list is swept.
       */
      backends?: string | number | boolean | (string | number | boolean)[];
      /**
       * give a paced load to the proxies in short turns (default on)
       */
      turns?: string | number | boolean;
      /**
       * HTTP workload: reuse client connections (default on). A list is swept.
       */
      keepalive?: string | number | boolean | (string | number | boolean)[];
      /**
       * What the tables show and the verdicts rank.
       */
      metrics?: string | (string | number | boolean)[];
    };
  };
  published?: {
    metric: string;
    /**
     * The points that these figures belong to.
     */
    where?: {
      target?: string | number | boolean;
      sweep?: string;
      amount?: string | number | boolean;
      concurrent?: string | number | boolean;
      'connect-rate'?: string | number | boolean;
      'max-open'?: string | number | boolean;
      hold?: string | number | boolean;
      timeout?: string | number | boolean;
      workers?: string | number | boolean;
      messages?: string | number | boolean;
      buffer?: string | number | boolean;
      binary?: string | number | boolean;
      pipeline?: string | number | boolean;
      rate?: string | number | boolean;
      interval?: string | number | boolean;
      duration?: string | number | boolean;
      warmup?: string | number | boolean;
      message?: string | number | boolean;
      generator?: string | number | boolean;
      'first-message'?: string | number | boolean;
      reply?: string | number | boolean;
      expect?: string | number | boolean;
      data?: string | number | boolean;
      'data-columns'?: string | number | boolean;
      'data-reuse'?: string | number | boolean;
      stage?: string | number | boolean;
      reconnect?: string | number | boolean;
      at?: string | number | boolean;
      protocol?: string | number | boolean;
      connect?: string | number | boolean;
      match?: string | number | boolean;
      answer?: string | number | boolean;
      heartbeat?: string | number | boolean;
      publishers?: string | number | boolean;
      header?: string | number | boolean;
      origin?: string | number | boolean;
      subprotocol?: string | number | boolean;
      deflate?: string | number | boolean;
      masked?: string | number | boolean;
      'local-address'?: string | number | boolean;
      ca?: string | number | boolean;
      cert?: string | number | boolean;
      key?: string | number | boolean;
      servername?: string | number | boolean;
      insecure?: string | number | boolean;
      path?: string | number | boolean;
      tls?: string | number | boolean;
      'tls-key'?: string | number | boolean;
      'tls-version'?: string | number | boolean;
      'proxy-workers'?: string | number | boolean;
      backends?: string | number | boolean;
      turns?: string | number | boolean;
      keepalive?: string | number | boolean;
    };
    /**
     * By proxy, with units.
     */
    values: {
      [k: string]: string | number | boolean;
    };
  }[];
  claims?: {
    claim: string;
    /**
     * @minItems 1
     */
    checks: {
      metric: string;
      /**
       * The trials to check: each match must hold.
       */
      of?: {
        target?: string | number | boolean;
        sweep?: string;
        amount?: string | number | boolean;
        concurrent?: string | number | boolean;
        'connect-rate'?: string | number | boolean;
        'max-open'?: string | number | boolean;
        hold?: string | number | boolean;
        timeout?: string | number | boolean;
        workers?: string | number | boolean;
        messages?: string | number | boolean;
        buffer?: string | number | boolean;
        binary?: string | number | boolean;
        pipeline?: string | number | boolean;
        rate?: string | number | boolean;
        interval?: string | number | boolean;
        duration?: string | number | boolean;
        warmup?: string | number | boolean;
        message?: string | number | boolean;
        generator?: string | number | boolean;
        'first-message'?: string | number | boolean;
        reply?: string | number | boolean;
        expect?: string | number | boolean;
        data?: string | number | boolean;
        'data-columns'?: string | number | boolean;
        'data-reuse'?: string | number | boolean;
        stage?: string | number | boolean;
        reconnect?: string | number | boolean;
        at?: string | number | boolean;
        protocol?: string | number | boolean;
        connect?: string | number | boolean;
        match?: string | number | boolean;
        answer?: string | number | boolean;
        heartbeat?: string | number | boolean;
        publishers?: string | number | boolean;
        header?: string | number | boolean;
        origin?: string | number | boolean;
        subprotocol?: string | number | boolean;
        deflate?: string | number | boolean;
        masked?: string | number | boolean;
        'local-address'?: string | number | boolean;
        ca?: string | number | boolean;
        cert?: string | number | boolean;
        key?: string | number | boolean;
        servername?: string | number | boolean;
        insecure?: string | number | boolean;
        path?: string | number | boolean;
        tls?: string | number | boolean;
        'tls-key'?: string | number | boolean;
        'tls-version'?: string | number | boolean;
        'proxy-workers'?: string | number | boolean;
        backends?: string | number | boolean;
        turns?: string | number | boolean;
        keepalive?: string | number | boolean;
      };
      /**
       * Divides by the same trials with these changes.
       */
      over?: {
        target?: string | number | boolean;
        sweep?: string;
        amount?: string | number | boolean;
        concurrent?: string | number | boolean;
        'connect-rate'?: string | number | boolean;
        'max-open'?: string | number | boolean;
        hold?: string | number | boolean;
        timeout?: string | number | boolean;
        workers?: string | number | boolean;
        messages?: string | number | boolean;
        buffer?: string | number | boolean;
        binary?: string | number | boolean;
        pipeline?: string | number | boolean;
        rate?: string | number | boolean;
        interval?: string | number | boolean;
        duration?: string | number | boolean;
        warmup?: string | number | boolean;
        message?: string | number | boolean;
        generator?: string | number | boolean;
        'first-message'?: string | number | boolean;
        reply?: string | number | boolean;
        expect?: string | number | boolean;
        data?: string | number | boolean;
        'data-columns'?: string | number | boolean;
        'data-reuse'?: string | number | boolean;
        stage?: string | number | boolean;
        reconnect?: string | number | boolean;
        at?: string | number | boolean;
        protocol?: string | number | boolean;
        connect?: string | number | boolean;
        match?: string | number | boolean;
        answer?: string | number | boolean;
        heartbeat?: string | number | boolean;
        publishers?: string | number | boolean;
        header?: string | number | boolean;
        origin?: string | number | boolean;
        subprotocol?: string | number | boolean;
        deflate?: string | number | boolean;
        masked?: string | number | boolean;
        'local-address'?: string | number | boolean;
        ca?: string | number | boolean;
        cert?: string | number | boolean;
        key?: string | number | boolean;
        servername?: string | number | boolean;
        insecure?: string | number | boolean;
        path?: string | number | boolean;
        tls?: string | number | boolean;
        'tls-key'?: string | number | boolean;
        'tls-version'?: string | number | boolean;
        'proxy-workers'?: string | number | boolean;
        backends?: string | number | boolean;
        turns?: string | number | boolean;
        keepalive?: string | number | boolean;
      };
      above?: string | number | boolean;
      below?: string | number | boolean;
    }[];
  }[];
}
