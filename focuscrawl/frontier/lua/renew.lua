-- Takes tokens.
mark_present()
for at = OWN, #ARGV do call('ZADD', 'expiries', 'XX', now + lease_time, ARGV[at]) end
