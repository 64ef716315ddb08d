-- Prints what wrk measured as one line of JSON. The argument "inspect" has every response's status looked at,
-- since wrk itself counts only those from 400 up.

local threads = {}
unexpected = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  if args[1] == "inspect" then
    response = function(status)
      if status < 200 or status > 299 then unexpected = unexpected + 1 end
    end
  end
end

function done(summary, latency)
  local cpu_ms = os.clock() * 1000
  io.write("done\n")
  io.flush()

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
    '"cpuMs":%.3f,"minUs":%d,"meanUs":%.3f,"maxUs":%d,"slices":[%s]}\n',
    summary.duration, summary.requests, summary.bytes, math.max(not_2xx, errors.status), errors.connect,
    errors.read + errors.write, errors.timeout, cpu_ms, summary.requests > 0 and latency.min or 0,
    latency.mean, latency.max, table.concat(slices, ",")))
end
