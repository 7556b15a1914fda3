-- Leases: the hash `leases` by token, with tokens sorted in `expiries` and in `started:<tier>`.

local function get_lease(token)
  local packed = call('HGET', 'leases', token)
  if not packed then return nil end
  local lease = {token = token}
  lease.key, lease.host, lease.worker, lease.tier, lease.holds_host = cmsgpack.unpack(packed)
  return lease
end

local function write_lease(lease)
  call('HSET', 'leases', lease.token, cmsgpack.pack(lease.key, lease.host, lease.worker, lease.tier, lease.holds_host))
end

local function open_lease(token, key, host, site, tier)
  write_lease({token = token, key = key, host = host.name, worker = worker, tier = tier, holds_host = true})
  host.held, host.last_lease = host.held + 1, now
  save_host(host)
  site.leased = site.leased + 1
  set_gap(site, now + site_gap)
  flush()
end

local function hand_over(token, url)
  call('ZADD', 'expiries', now + lease_time, token)
  return {'lease', url.key .. pack_url(url)}
end

local function free_host(lease, rest, rest_from, reason)
  local host = get_host(lease.host)
  host.held = host.held - 1
  extend_rest(host, rest_from + rest, reason)
  extend_rest(host, rest_from + host.pace, '')
  save_host(host)
end

-- Drop the lease and return its URL.
local function close_lease(lease, rest, rest_from, reason)
  call('HDEL', 'leases', lease.token)
  call('ZREM', 'expiries', lease.token)
  call('ZREM', 'started:' .. lease.tier, lease.token)
  local site = get_site(get_host(lease.host).site)
  site.leased = site.leased - 1
  write_site(site)
  if lease.holds_host then free_host(lease, rest, rest_from, reason) end
  return get_url(lease.key)
end

local function take_back(lease)
  local expires = tonumber(call('ZSCORE', 'expiries', lease.token))
  local url = close_lease(lease, 0, math.min(now, expires), '')
  if url.state == LEASED then change_url(url, {state = QUEUED}) end  -- a revisited URL stays finished
end

-- The answer for a lease that is gone: 1 if this very call closed it, and only its reply was lost.
local function closed_by(call_id, key)
  local url = get_url(key)
  return url and url.note:sub(1, CALL_ID_SIZE) == call_id and 1 or 0
end
