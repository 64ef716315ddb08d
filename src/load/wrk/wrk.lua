-- Prints what wrk measured as one line of JSON. Its arguments are "inspect" or "trust", the number of connections and
-- the timeout in milliseconds. "inspect" has every response's status looked at, since wrk counts only those from 400 up.

local threads = {}
unexpected = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  connections, timeout_ms = tonumber(args[2]), tonumber(args[3])
  if args[1] == "inspect" then
    response = function(status)
      if status < 200 or status > 299 then unexpected = unexpected + 1 end
    end
  end
end

local LEAST_SILENCE_MS, GRACE_MS, GRACE_STEP_MS, OTHER_FILES = 500, 2000, 50, 64
local IPPROTO_TCP, TCP_INFO, ESTABLISHED = 6, 11, 1

-- wrk never mentions a request that is still unanswered at the end. But its sockets are still open here, and Linux
-- knows when each last received anything. Returns nil where that cannot be asked.
local function count_stuck(slowest_ms)
  local has_ffi, ffi = pcall(require, "ffi")
  if not has_ffi or ffi.os ~= "Linux" then return nil end
  ffi.cdef [[
    struct tcp_info { uint8_t state, flags[7]; uint32_t others[11], last_data_recv; };
    int getsockopt(int fd, int level, int name, void *value, uint32_t *length);
    int usleep(uint32_t us);
  ]]
  local info = ffi.new("struct tcp_info")
  local length = ffi.new("uint32_t[1]", ffi.sizeof(info))
  local last_fd = threads[1]:get("connections") + #threads + OTHER_FILES
  local silence_ms = math.min(threads[1]:get("timeout_ms"), math.max(LEAST_SILENCE_MS, 2 * slowest_ms))

  -- One that was only slow gets its answer now that the load is off.
  for waited_ms = 0, GRACE_MS, GRACE_STEP_MS do
    local count = 0
    for fd = 3, last_fd do
      if ffi.C.getsockopt(fd, IPPROTO_TCP, TCP_INFO, info, length) == 0 and info.state == ESTABLISHED and
        info.last_data_recv >= silence_ms + waited_ms then count = count + 1 end
    end
    if count == 0 or waited_ms == GRACE_MS then return count end
    ffi.C.usleep(1000 * GRACE_STEP_MS)
  end
end

function done(summary, latency)
  local cpu_ms = os.clock() * 1000
  io.write("done\n")
  io.flush()

  local stuck = count_stuck(latency.max / 1000)
  local not_2xx = 0
  for _, thread in ipairs(threads) do not_2xx = not_2xx + thread:get("unexpected") end

  -- Each look-up scans wrk's whole histogram, so this takes slices, in millionths, that narrow towards the tail.
  local slices, from = {}, 0
  while from < 1000000 and summary.requests > 0 do
    local width = from < 990000 and 1000 or from < 999000 and 100 or 10
    from = from + width
    table.insert(slices, string.format("[%d,%d]", from, latency:percentile((from - width / 2) / 10000)))
  end

  local errors = summary.errors
  io.write(string.format(
    '{"durationUs":%d,"requests":%d,"bytes":%.0f,"not2xx":%d,"connect":%d,"socket":%d,"timeout":%d,' ..
    '"cpuMs":%.3f,"minUs":%d,"meanUs":%.3f,"maxUs":%d,"stuck":%s,"slices":[%s]}\n',
    summary.duration, summary.requests, summary.bytes, math.max(not_2xx, errors.status), errors.connect,
    errors.read + errors.write, errors.timeout, cpu_ms, summary.requests > 0 and latency.min or 0,
    latency.mean, latency.max, stuck or "null", table.concat(slices, ",")))
end
