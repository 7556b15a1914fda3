call('ZREM', 'workers', worker)
