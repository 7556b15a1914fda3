-- Returns the workers that are present, each with the number of its leases.
local leases, present = {}, {}
for _, token in ipairs(call('HKEYS', 'leases')) do
  local holder = get_lease(token).worker
  leases[holder] = (leases[holder] or 0) + 1
end
for at, name in ipairs(call('ZRANGEBYSCORE', 'workers', now + 1, '+inf')) do
  present[at] = {name, leases[name] or 0}
end
return present
