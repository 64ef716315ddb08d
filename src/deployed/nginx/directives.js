import { lookUpIn, named, oneOf } from '../statement.js';

/** Safe, and their values shape performance and are no secrets. */
const isTuning = oneOf(`
  worker_processes worker_connections worker_rlimit_nofile worker_shutdown_timeout multi_accept accept_mutex
  accept_mutex_delay timer_resolution pcre_jit thread_pool aio sendfile sendfile_max_chunk tcp_nopush tcp_nodelay
  keepalive keepalive_requests keepalive_time keepalive_timeout send_timeout reset_timedout_connection lingering_*
  client_body_buffer_size client_body_timeout client_header_buffer_size client_header_timeout client_max_body_size
  large_client_header_buffers output_buffers postpone_output connection_pool_size request_pool_size gzip gzip_comp_level
  proxy_buffering proxy_buffers proxy_buffer_size proxy_busy_buffers_size proxy_request_buffering proxy_http_version
  proxy_connect_timeout proxy_read_timeout proxy_send_timeout proxy_socket_keepalive proxy_next_upstream*
  ssl_protocols ssl_ciphers ssl_ecdh_curve ssl_prefer_server_ciphers ssl_buffer_size ssl_early_data ssl_session_cache
  ssl_session_tickets ssl_session_timeout http2 ip_hash least_conn random zone limit_conn limit_req limit_rate
  limit_conn_zone limit_req_zone`);

/** They open no socket and write no file. */
const isHarmless = oneOf(`
  server_name server_tokens server_name_in_redirect port_in_redirect absolute_redirect default_type charset
  charset_types source_charset index autoindex* try_files error_page recursive_error_pages internal return rewrite
  rewrite_log break set allow deny satisfy expires etag if_modified_since add_header add_trailer log_format
  log_not_found log_subrequest open_file_cache* open_log_file_cache *_hash_max_size *_hash_bucket_size gzip_* gunzip
  underscores_in_headers ignore_invalid_headers merge_slashes chunked_transfer_encoding keepalive_disable max_ranges
  uninitialized_variable_warn msie_padding disable_symlinks directio real_ip_header real_ip_recursive hash
  limit_conn_status limit_conn_log_level limit_conn_dry_run limit_req_status limit_req_log_level limit_req_dry_run
  limit_rate_after auth_basic auth_request auth_request_set stub_status empty_gif valid_referers sub_filter*
  http2_* ssl_reject_handshake ssl_verify_depth proxy_set_header proxy_set_body proxy_method proxy_redirect
  proxy_hide_header proxy_pass_header proxy_pass_request_body proxy_pass_request_headers proxy_ignore_headers
  proxy_ignore_client_abort proxy_intercept_errors proxy_cookie_* proxy_max_temp_file_size proxy_temp_file_write_size
  proxy_force_ranges proxy_no_cache proxy_cache_bypass proxy_cache_key proxy_cache_valid proxy_cache_lock*
  proxy_cache_use_stale proxy_cache_methods proxy_cache_min_uses proxy_cache_revalidate proxy_cache_background_update`);

/** @param {string} name */
export const isKept = (name) => isTuning(name) || isHarmless(name);
export const holdsDirectives = oneOf('events http server location if limit_except upstream');
export const holdsData = oneOf('map geo types split_clients charset_map');

export const whyLeftOut = lookUpIn({
  'user daemon master_process pid lock_file working_directory env worker_rlimit_core': 'wsbattle runs the process',
  'worker_cpu_affinity worker_priority use debug_connection proxy_bind': 'it belongs to the machine',
  load_module: 'no module is loaded, and its directives are refused',
  '*_temp_path': "temporary files go to the trial's folder",
  'resolver resolver_timeout': 'no name is looked up',
  'ssl_stapling* ssl_ocsp*': 'no certificate authority is asked',
  'ssl ssl_certificate ssl_certificate_key ssl_trusted_certificate ssl_client_certificate ssl_crl ssl_dhparam':
    "the trial's own certificate is used",
  'ssl_password_file ssl_session_ticket_key': "the trial's own keys are used",
  'proxy_cache proxy_cache_path': 'no WebSocket is cached, and the helper processes would count as workers',
  'proxy_ssl_*': 'the backend has no TLS',
  'fastcgi_* uwsgi_* scgi_* grpc_* memcached_*': 'it carries no WebSocket',
  'stream mail': 'only the http block is run',
});

/** Of directives whose own words nginx never gets to see, and so cannot refuse. */
export const mostArguments = lookUpIn({
  [`*_pass root alias auth_basic_user_file set_real_ip_from ssl_verify_client worker_processes daemon master_process
    pid lock_file working_directory env worker_rlimit_core worker_priority use debug_connection load_module
    resolver_timeout ssl_stapling* ssl_ocsp* ssl ssl_certificate ssl_certificate_key ssl_trusted_certificate
    ssl_client_certificate ssl_crl ssl_dhparam ssl_password_file ssl_session_ticket_key proxy_cache`]: 1,
  'user proxy_bind': 2,
});

/**
 * What a report may say of a directive: its name and value, if it shapes performance and holds no secret.
 * @param {string[]} words
 * @returns {string[] | null}
 */
export function nginxSetting([name, ...args]) {
  if (isTuning(name)) return [name, args.join(' ')];
  if (name === 'error_log') return [name, args[1] ?? 'error'];
  if (name === 'access_log') {
    const options = args.slice(1).filter((word) => /^(buffer|flush|gzip)\b/.test(word));
    return [name, args[0] === 'off' ? 'off' : ['on', ...options].join(' ')];
  }
  if (name === 'listen' && args.length > 1) return [name, args.slice(1).join(' ')];
  if (name === 'server' && args.length > 1) return [name, args.slice(1).join(' ')];
  if (name !== 'proxy_set_header' || !/^(upgrade|connection)$/i.test(args[0])) return null;
  return [`${name} ${args[0]}`, args[1] || '""'];
}

/**
 * The workers that a config asks for, unless it leaves them to the machine. A lone site has no say.
 * @param {import('../statement.js').Statement[]} statements
 */
export function nginxWorkers(statements) {
  const [own] = named(statements, 'worker_processes');
  return own ? Number(own.words[1]) || undefined : named(statements, 'events').length > 0 ? 1 : undefined;
}
