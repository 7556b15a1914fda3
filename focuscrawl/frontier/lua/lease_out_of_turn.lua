-- Takes a token, a key, whether it is a revisit, and for one the host to ask and its site.
-- Returns {'lease', key and record}, {'idle', wait or -1}, or {'no'}.
local token, key, revisit = ARGV[OWN], ARGV[OWN + 1], ARGV[OWN + 2] == '1'

mark_present()
if get_lease(token) then return hand_over(token, get_url(key)) end
for _, expired in ipairs(call('ZRANGEBYSCORE', 'expiries', '-inf', now, 'LIMIT', 0, 500)) do
  take_back(get_lease(expired))
end
flush()

local url = get_url(key)
if not url or revisit and url.state < FINISHED or not revisit and url.state ~= QUEUED then return {'no'} end
local host = revisit and get_host(ARGV[OWN + 3], ARGV[OWN + 4]) or get_host(url.host)
local site = get_site(host.site)
local wait = math.max(free_at(host), site.gap_until) - now
if wait > 0 or is_busy(host) then return {'idle', wait > 0 and wait or -1} end
if not revisit then
  if site.downloaded >= cap then return {'no'} end
  if pages_of(site) >= cap then return {'idle', -1} end
  url = change_url(url, {state = LEASED})
end

open_lease(token, key, host, site, WAITING_TIER)
return hand_over(token, url)
