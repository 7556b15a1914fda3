-- Takes a count above 0. The best URLs are on the hosts with the best heads.
local count, best, bound = tonumber(ARGV[OWN]), {}, '+inf'

local function trim()
  table.sort(best, function(a, b) return a.priority < b.priority end)
  for at = #best, count + 1, -1 do best[at] = nil end
  if #best == count then bound = best[count].priority end
end

for _, host in ipairs(call('ZRANGE', 'heads', 0, count - 1)) do
  local queued = call('ZRANGEBYSCORE', 'queue:' .. host, '-inf', bound, 'WITHSCORES', 'LIMIT', 0, count)
  for at = 1, #queued, 2 do best[#best + 1] = {key = queued[at], priority = tonumber(queued[at + 1])} end
  if #best >= 2 * count then trim() end
end
trim()
for at, url in ipairs(best) do best[at] = url.key .. call('HGET', 'urls', url.key) end
return best
