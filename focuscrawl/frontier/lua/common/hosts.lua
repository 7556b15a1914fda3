-- Hosts and sites, as in sqlite_hosts.py. Each is a packed value in the hash `hosts` or `sites`.
-- These sorted sets stand in for indexes, and list only hosts and sites that have a head:
--   heads, ready:<site>, close_hosts, open_sites, close_sites   by head
--   host_wakes, site_wakes                                      by wake
-- `full_sites` and `top_sites` are by pages. `barred` is the set of hosts barred for this run.

local READY, CLOSE, AWAY, FULL = 0, 1, 2, 3
local known_hosts, known_sites = {}, {}

-- Where a record is listed: pairs of a set and a score, with false for "not there".
local NOWHERE = {false, false, false, false, false, false}

local function host_listing(host)
  if not host.head then return NOWHERE end
  local by_state = host.state == READY and 'ready:' .. host.site or host.state == CLOSE and 'close_hosts'
  return {'heads', host.head, by_state, host.head, host.wake and 'host_wakes', host.wake}
end

local function pages_of(site) return site.downloaded + site.leased end

local function site_listing(site)
  local by_state = site.head and (site.state == READY and 'open_sites' or site.state == CLOSE and 'close_sites')
  local score = site.head
  if site.state == FULL then by_state, score = 'full_sites', pages_of(site) end
  local wakes = site.head and site.wake and 'site_wakes'
  return {by_state, score, wakes, site.wake, site.downloaded > 0 and 'top_sites', site.downloaded}
end

local function relist(record, new)
  local old = record.listing
  for i = 1, #new, 2 do
    if old[i] and old[i] ~= new[i] then call('ZREM', old[i], record.name) end
    if new[i] and (old[i] ~= new[i] or old[i + 1] ~= new[i + 1]) then
      call('ZADD', new[i], new[i + 1], record.name)
    end
  end
  record.listing = new
end

local NEW_SITE = cmsgpack.pack(false, READY, false, 0, 0, 0, 0)

local function get_site(name)
  local site = known_sites[name]
  if not site then
    site = {name = name}
    site.head, site.state, site.wake, site.gap_until, site.leased, site.downloaded, site.kept =
      cmsgpack.unpack(call('HGET', 'sites', name) or NEW_SITE)
    site.listing = site_listing(site)
    known_sites[name] = site
  end
  return site
end

local function write_site(site)
  call('HSET', 'sites', site.name,
    cmsgpack.pack(site.head, site.state, site.wake, site.gap_until, site.leased, site.downloaded, site.kept))
  relist(site, site_listing(site))
end

local function write_host(host)
  call('HSET', 'hosts', host.name, cmsgpack.pack(host.site, host.head, host.state, host.wake, host.held,
    host.last_lease, host.pace, host.rest_until, host.rest_reason, host.barred_until, host.barred_reason))
  local was_ready = host.listing[3] and host.listing[3] ~= 'close_hosts'
  relist(host, host_listing(host))
  if was_ready or host.head and host.state == READY then
    local site, head = get_site(host.site), lowest_score('ready:' .. host.site)
    if head ~= site.head then
      site.head = head
      write_site(site)
    end
  end
end

-- `site_name` is needed only if the host may be new, and it is then created.
local function get_host(name, site_name)
  local host = known_hosts[name]
  if not host then
    local packed = call('HGET', 'hosts', name)
    if not packed then
      packed = cmsgpack.pack(assert(site_name, 'unknown host'), false, READY, false, 0, 0, 0, 0, '', 0, '')
      call('HSET', 'hosts', name, packed)
    end
    host = {name = name}
    host.site, host.head, host.state, host.wake, host.held, host.last_lease, host.pace,
      host.rest_until, host.rest_reason, host.barred_until, host.barred_reason = cmsgpack.unpack(packed)
    host.listing = host_listing(host)
    known_hosts[name] = host
  end
  return host
end

local function free_at(host) return math.max(host.rest_until, host.barred_until) end

local function is_busy(host) return host.held >= (host.pace > 0 and 1 or concurrency) end

local function extend_rest(host, time, reason)
  if time > host.rest_until then host.rest_until, host.rest_reason = time, reason end
end

-- The fields of notes.Rest.
local function rest_of(host)
  local reason = host.barred_until > host.rest_until and host.barred_reason or host.rest_reason
  return {free_at(host) - now, reason, host.pace}
end

-- The state, and when it ends.
local function state_by_clock(time)
  if time <= now then return READY, false end
  if time - short_rest <= now then return CLOSE, time end
  return AWAY, time - short_rest
end

-- Write the host with the state that it has now.
local function save_host(host)
  local state, wake = state_by_clock(free_at(host))
  if state == READY and is_busy(host) then state = CLOSE end
  if state ~= READY and host.pace > short_rest then state, wake = AWAY, wake and free_at(host) end
  host.state, host.wake = state, wake
  write_host(host)
end

local function set_gap(site, time)
  site.gap_until = time
  site.state, site.wake = state_by_clock(time)
  write_site(site)
end
