-- Takes 1 if queued URLs are to end too, then triples of a key and the state and note of its result.
for at = OWN + 1, #ARGV, 3 do
  local url = get_url(ARGV[at])
  if url and (url.state >= FINISHED or url.state == QUEUED and ARGV[OWN] == '1') then
    note_holder(change_url(url, {state = tonumber(ARGV[at + 1]), note = ARGV[at + 2]}))
  end
end
flush()
