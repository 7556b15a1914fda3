-- Returns each host that is away, with its rest and the length of its queue.
local resting = {}
for _, name in ipairs(call('ZRANGEBYSCORE', 'host_wakes', now + 1, '+inf')) do
  local host = get_host(name)
  if free_at(host) > now + short_rest then
    resting[#resting + 1] = {name, rest_of(host), call('ZCARD', 'queue:' .. name)}
  end
end
return resting
