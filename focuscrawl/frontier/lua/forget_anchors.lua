-- Takes pairs of a key and 1 if its request is to stay. Each URL loses the text of the link that led to it.
local DETAILS = '>I4I4I4I4B'

for at = OWN, #ARGV, 2 do
  local url = get_url(ARGV[at])
  if url then
    local depth, parent_size, anchor_size, evidence_size, has_request, parent_at = struct.unpack(DETAILS, url.details)
    local anchor_at = parent_at + parent_size
    local evidence_at, stays = anchor_at + anchor_size, ARGV[at + 1] == '1'
    local rest = url.details:sub(evidence_at, stays and -1 or evidence_at + evidence_size - 1)
    url.details = struct.pack(DETAILS, depth, parent_size, 0, evidence_size, stays and has_request or 0)
      .. url.details:sub(parent_at, anchor_at - 1) .. rest
    call('HSET', 'urls', url.key, pack_url(url))
  end
end
return 0
