-- Takes a host, its site, a rest, the reason, and 1 if the next run ends the rest.
mark_format()
local host, time, reason = get_host(ARGV[OWN], ARGV[OWN + 1]), now + ARGV[OWN + 2], ARGV[OWN + 3]
if ARGV[OWN + 4] ~= '1' then
  extend_rest(host, time, reason)
elseif time > host.barred_until then
  host.barred_until, host.barred_reason = time, reason
  call('SADD', 'barred', host.name)
end
save_host(host)
