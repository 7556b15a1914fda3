-- Takes the keys joined together. Returns the known ones, each followed by its record if queued.
local keys, found = ARGV[OWN], {}
for at = 1, #keys, 8 do
  local key = keys:sub(at, at + 7)
  local packed = call('HGET', 'urls', key)
  if packed then found[#found + 1] = packed:byte() == QUEUED and key .. packed or key end
end
return found
