return {call('HGETALL', 'counts'), call('HLEN', 'leases')}
