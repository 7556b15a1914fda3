-- Takes a cursor, a count, and outcomes. Returns the next cursor and the URLs that ended in one of
-- those ways, or the queued ones if none is given.
local outcomes, found = {}, {}
for at = OWN + 2, #ARGV do outcomes[ARGV[at]] = true end

local function is_wanted(packed)
  if not next(outcomes) then return packed:byte() == QUEUED end
  return packed:byte() >= FINISHED and outcomes[outcome_of(unpack_url('', packed))]
end

local cursor, fields = unpack(call('HSCAN', 'urls', ARGV[OWN], 'COUNT', ARGV[OWN + 1]))
for at = 1, #fields, 2 do
  if is_wanted(fields[at + 1]) then found[#found + 1] = fields[at] .. fields[at + 1] end
end
return {cursor, found}
