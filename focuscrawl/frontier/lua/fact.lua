-- Takes a name and, to set it, a value and HSET or HSETNX. Returns the value that stands.
local name, value, command = ARGV[OWN], ARGV[OWN + 1], ARGV[OWN + 2]
if value then
  mark_format()
  call(command, 'facts', name, value)
end
return call('HGET', 'facts', name)
