-- The steps of sqlite_choice.py. Takes a token, patience, strong, then pairs of a site and its weight.
-- Returns {'lease', key and record}, {'idle', wait or -1, leases out}, or {'again'} after a full
-- batch of catching up, so that no call keeps the server long.
local BATCH = 500
local token, patience, strong = ARGV[OWN], tonumber(ARGV[OWN + 1]), tonumber(ARGV[OWN + 2])
local weights = {}
for at = OWN + 3, #ARGV, 2 do weights[ARGV[at]] = tonumber(ARGV[at + 1]) end

local function weighted(site_name, priority) return steps_of(priority) * (weights[site_name] or 1) end

local function catch_up(name, limit, step)
  local due = call('ZRANGEBYSCORE', name, '-inf', limit, 'LIMIT', 0, BATCH)
  for _, member in ipairs(due) do step(member) end
  return #due < BATCH
end

local function wake_site(name)
  local site = get_site(name)
  set_gap(site, site.gap_until)
end

local function caught_up()
  local done = catch_up('expiries', now, function(expired) take_back(get_lease(expired)) end)
  flush()
  return done
    and catch_up('host_wakes', now, function(name) save_host(get_host(name)) end)
    and catch_up('site_wakes', now, wake_site)
    and catch_up('full_sites', cap == math.huge and '+inf' or cap - 1, wake_site)
end

local function comes_before(head, score, best)
  if tier_of(head) ~= best.tier then return tier_of(head) < best.tier end
  if score ~= best.score then return score > best.score end
  return arrival_of(head) < arrival_of(best.priority)
end

-- The best candidate, and the full sites met on the way.
local function best_ready()
  local best, full = nil, {}
  for name, head in walk('open_sites') do
    if #full == BATCH or best and not comes_before(head, steps_of(head), best) then break end
    local site, score = get_site(name), weighted(name, head)
    if pages_of(site) >= cap then
      full[#full + 1] = site
    elseif not best or comes_before(head, score, best) then
      best = {tier = tier_of(head), score = score, site = site, priority = head}
    end
  end
  return best, full
end

local function is_weak(best, bar) return best.score < math.min(strong * SCORE_STEPS, patience * bar) end

local function might_hold(head, best)
  if tier_of(head) ~= best.tier then return tier_of(head) < best.tier end
  return is_weak(best, steps_of(head))
end

local function holds(site_name, head, best)
  if tier_of(head) ~= best.tier then return tier_of(head) < best.tier end
  return not is_sitemap(head) and is_weak(best, weighted(site_name, head))
end

local function held_by_lease(best)
  local latest = -math.huge
  for tier = 0, best.tier - 1 do
    latest = math.max(latest, tonumber(call('ZRANGE', 'started:' .. tier, -1, -1, 'WITHSCORES')[2]) or latest)
  end
  return latest + short_rest > now and latest + short_rest
end

local function held_by_host(best)
  for name, head in walk('close_hosts') do
    if not might_hold(head, best) then break end
    local host = get_host(name)
    local site = get_site(host.site)
    local time = is_busy(host) and host.last_lease + short_rest or free_at(host)
    local site_is_close = pages_of(site) < cap and site.gap_until - short_rest <= now
    if time > now and site_is_close and holds(site.name, head, best) then return time end
  end
end

local function best_page_head(site_name)
  for _, head in walk('ready:' .. site_name) do
    if not is_sitemap(head) then return head end
  end
end

local function held_by_site(best)
  for name, site_head in walk('close_sites') do
    if not might_hold(site_head, best) then break end
    local site, head = get_site(name), site_head
    if is_sitemap(head) and tier_of(head) == best.tier then head = best_page_head(name) end
    if pages_of(site) < cap and head and holds(name, head, best) then return site.gap_until end
  end
end

local function next_change(soonest)
  for name, wake in walk('host_wakes') do
    if wake >= soonest then break end
    local host = get_host(name)
    local site = get_site(host.site)
    if pages_of(site) < cap and not is_busy(host) then
      soonest = math.min(soonest, math.max(free_at(host), site.gap_until))
    end
  end
  for name, wake in walk('site_wakes') do
    if wake >= soonest then break end
    local site = get_site(name)
    if pages_of(site) < cap then soonest = math.min(soonest, site.gap_until) end
  end
  -- A worker renews its own leases, but another's may be dead.
  for other, expires in walk('expiries') do
    if expires >= soonest then break end
    if get_lease(other).worker ~= worker then return expires end
  end
  return soonest
end

local function grant(best)
  local site = best.site
  local host = get_host(call('ZRANGE', 'ready:' .. site.name, 0, 0)[1])
  local url = change_url(get_url(call('ZRANGE', 'queue:' .. host.name, 0, 0)[1]), {state = LEASED})
  call('ZADD', 'started:' .. best.tier, now, token)
  host.head = lowest_score('queue:' .. host.name)
  open_lease(token, url.key, host, site, best.tier)
  return url
end

mark_present()
local unanswered = get_lease(token)
if unanswered then return hand_over(token, get_url(unanswered.key)) end
if not caught_up() then return {'again'} end

local best, full = best_ready()
for _, site in ipairs(full) do
  site.state, site.wake = FULL, false
  write_site(site)
end
if #full == BATCH then return {'again'} end

local held_until = best and (held_by_lease(best) or held_by_host(best) or held_by_site(best))
if best and not held_until then return hand_over(token, grant(best)) end
local change = next_change(held_until or math.huge)
return {'idle', change == math.huge and -1 or change - now, call('HLEN', 'leases')}
