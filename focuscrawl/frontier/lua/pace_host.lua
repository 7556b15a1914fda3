-- Takes a host, its site and the pace.
mark_format()
local host = get_host(ARGV[OWN], ARGV[OWN + 1])
host.pace = tonumber(ARGV[OWN + 2])
if host.last_lease > 0 then extend_rest(host, host.last_lease + host.pace, '') end
save_host(host)
