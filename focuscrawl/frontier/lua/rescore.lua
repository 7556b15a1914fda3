-- Takes key, priority and score of each URL, all joined together.
local scores = ARGV[OWN]
for at = 1, #scores, 24 do
  local key, priority, score = struct.unpack('>c8dc8', scores, at)
  local url = get_url(key)
  if url and url.state == QUEUED then
    priority = priority - arrival_of(priority) + arrival_of(url.priority)
    if priority ~= url.priority or score ~= url.score then change_url(url, {priority = priority, score = score}) end
  end
end
flush()
