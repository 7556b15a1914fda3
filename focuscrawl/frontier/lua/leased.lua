local urls = {}
for _, token in ipairs(call('ZRANGE', 'expiries', 0, -1)) do
  local key = get_lease(token).key
  urls[#urls + 1] = key .. call('HGET', 'urls', key)
end
return urls
