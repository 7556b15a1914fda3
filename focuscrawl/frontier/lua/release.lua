-- Takes a token and a rest.
local lease = get_lease(ARGV[OWN])
if lease and lease.holds_host then
  lease.holds_host = false
  write_lease(lease)
  free_host(lease, tonumber(ARGV[OWN + 1]), now, '')
end
