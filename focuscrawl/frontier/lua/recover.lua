mark_present()
call('ZREMRANGEBYSCORE', 'workers', '-inf', now)
for _, token in ipairs(call('HKEYS', 'leases')) do
  local lease = get_lease(token)
  if lease.worker == worker then take_back(lease) end
end
for _, name in ipairs(call('SMEMBERS', 'barred')) do
  local host = get_host(name)
  host.barred_until, host.barred_reason = 0, ''
  save_host(host)
end
call('DEL', 'barred')
flush()
